#pragma once

#include "plugins/connectors/warehouse/sources/source_settings.h"
#include "plugins/connectors/warehouse/tables/partitions.h"

namespace penstock {

class FileStore;

enum class Codec { None, Gzip, Deflate, Bzip2, Zstd, Snappy, Lz4, Lzo };

/// The column in which a scan gives each row its file's `number`.
constexpr const char* fileNumberName = "__file_number";

struct SourceFile {
    Path path;            ///< Absolute, on this host or in its `store`.
    std::string name;     ///< For messages: its path from the project's folder, or its URL.
    std::string identity; ///< Its `fileIdentity` when it was found.
    Partition partition;
    std::uintmax_t size = 0;
    std::filesystem::file_time_type written{};
    std::size_t number = 0;     ///< Its place among the files that are read, from 1.
    FileStore* store = nullptr; ///< If it is remote, and must be fetched to be read.

    /// What its last extension says that it is compressed with.
    Codec codec() const;
    /// In lower case, without the dot or a codec's extension.
    std::string extension() const;
    /// A Parquet file with rows of this one, for a scan. Its partition ends with the file's number.
    PartitionFile storedIn(Path parquet) const;
    /// Fails if the file is no longer the one that was found. A remote one is held to that as it is fetched.
    Result<void> requireUnchanged() const;
    Failure changed() const;
};

/// The files that a glob(3) pattern matches, and those below the folders that it matches, in order of name.
/// At least one, and each once. A `**` between slashes stands for any number of folders. Files with
/// the ending of an unfinished upload are passed over, with a warning, unless the pattern ends in it.
Result<std::vector<SourceFile>> findSourceFiles(const std::string& pattern, const Path& projectFolder,
                                                const std::stop_token& stop);

// The parts of that which hold wherever the files are.
Result<std::vector<SourceFile>> finishedFiles(std::vector<SourceFile> files, const std::string& pattern);
constexpr std::array<std::string_view, 2> tableLogNames{"_delta_log", ".hoodie"};
Failure hasTableLog(std::string_view folder);

/// The partition columns of `files`. The values of declared ones are checked, and respelled for a cast.
Result<std::vector<DuckColumn>> typePartitions(std::span<SourceFile> files, const SourceSettings& settings);

} // namespace penstock
