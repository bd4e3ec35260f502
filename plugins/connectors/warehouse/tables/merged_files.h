#pragma once

#include "plugins/connectors/warehouse/tables/partitions.h"
#include "plugins/connectors/warehouse/tables/type_merge.h"

namespace penstock {

struct StoredFile {
    PartitionFile file;
    std::vector<StoredColumn> columns{}; ///< None if they are not known yet.
};

/// Parquet files as one table: columns are matched by name, and take the type that `mergeTypes` gives.
class MergedFiles {
public:
    struct Options {
        std::vector<DuckColumn> partitionColumns; ///< They take the place of stored columns of their names.
        std::string advice;                       ///< What to do about types that cannot be merged.
        /// The type of a column that is not to be merged, and SQL that gives a file's values that type.
        std::function<std::optional<std::string>(std::string_view name)> settledType{};
        std::function<Result<std::string>(const DuckColumn&)> settle{};
        std::optional<std::int64_t> likelyRows{}; ///< As in `ParquetScan`.
    };

    /// Opens only files whose columns are not known, or are in dispute and not measured. Fails as `Refused`
    /// if no type holds a column's values. `folder` is for links, as in `linkForScan`.
    static Result<MergedFiles> of(std::vector<StoredFile> files, Options options, const Path& folder,
                                  DuckDatabase& database);

    /// Finds the columns of the files whose columns are not known, from their footers.
    static Result<void> describe(std::span<StoredFile> files, const Path& folder, DuckDatabase& database);

    const std::vector<StoredFile>& files() const { return m_files; }
    /// In order of first appearance, then the partition columns.
    std::vector<std::string> columnNames() const;
    /// As `linkForScan`. The columns named in `order` come first. Rows are in the order of the files, unless
    /// their columns change very often from one to the next.
    Result<LinkedFiles> link(ParquetScan::Link how, std::span<const std::string> order, const Path& folder,
                             DuckDatabase& database) const;

private:
    Result<void> measureDisputed(const Path& folder, DuckDatabase& database);
    Result<void> mergeColumns();
    bool isPartitionColumn(std::string_view name) const;
    std::optional<std::string> settledType(std::string_view name) const;
    Result<std::string> selectList(const StoredFile& file) const;

    std::vector<StoredFile> m_files;
    Options m_options;
    std::vector<DuckColumn> m_columns; ///< Without the partition columns.
};

} // namespace penstock
