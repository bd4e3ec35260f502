#pragma once

#include "plugins/connectors/warehouse/duck/database.h"

// Hive's way of keeping a table in `name=value` folders, which warehouse tables and sources share.
namespace penstock {

struct PartitionPart {
    std::string column;
    std::optional<std::string> value; ///< Nothing for NULL.

    auto operator<=>(const PartitionPart&) const = default;
};
using Partition = std::vector<PartitionPart>;

/// One folder for each part, with Hive's escapes.
Path partitionPath(const Partition& partition);
/// The parts that the `name=value` folders in a relative path stand for. Other folders are passed over.
Partition partitionOf(const Path& folder);

/// Whether Hive and Spark would pass over a file or folder of this name: `_SUCCESS`, `.part.crc`.
bool isHiddenName(const Path& path);

/// A Parquet file, with the values of the partition that it is in.
struct PartitionFile {
    Path path;
    Partition partition;
    std::string name; ///< For messages.
};

/// A condition, never NULL, that `column` holds the value whose text a folder's name gives. `text` is SQL.
std::string holdsPartitionValue(const DuckColumn& column, std::string_view text);

/// The partition columns of `files`, each with a type that changes none of its values. Fails if two files are
/// partitioned by different columns.
Result<std::vector<DuckColumn>> partitionColumnsOf(std::span<const PartitionFile> files);

struct ParquetScan {
    enum class Link { Hard, Symbolic };

    std::span<const PartitionFile> files; ///< At least one. Absolute paths.
    std::vector<DuckColumn> partitionColumns;
    /// False if some files may lack columns, which makes DuckDB open them all. Types must agree either way;
    /// MergedFiles is for those that may not.
    bool isUniform = false;
    Link link = Link::Hard;
    /// For the order of joins, where the first file says nothing of the size of the rest.
    std::optional<std::int64_t> likelyRows{};
};

/// Parquet files that a session can read.
struct LinkedFiles {
    std::string select;
    std::vector<PartitionFile> links{};
    std::vector<DuckColumn> partitionColumns{};
    /// The columns of `select` that are NULL in just the rows where the files' columns of their names are.
    std::vector<DuckColumn> storedColumns{};
};

/// Makes `link` and its folders. The database's errors go on naming the file.
Result<void> linkFile(const PartitionFile& file, const Path& link, ParquetScan::Link how,
                      DuckDatabase& database);

/// Links the files into `folder`, which must be new and have a plain path (see ScratchFolder), and gives a
/// SELECT of their rows, in order, with the partition columns last. A filter on those columns opens only the
/// files it needs.
Result<LinkedFiles> linkForScan(const ParquetScan& scan, const Path& folder, DuckDatabase& database);

} // namespace penstock
