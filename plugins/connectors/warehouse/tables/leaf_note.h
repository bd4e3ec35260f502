#pragma once

#include "core/model/run.h"
#include "plugins/connectors/warehouse/tables/type_merge.h"

namespace penstock {

/// `_penstock.json`, beside the Parquet files of a table or partition, and swapped in with them. Files that
/// another program wrote have none.
struct LeafNote {
    std::optional<RunStamp> run{}; ///< Nothing if no run wrote the rows.
    /// The table's. A table without rows has no partitions, and stores these like its other columns.
    std::vector<DuckColumn> partitionColumns{};
    /// The table's columns in order, if the partition columns are not the last.
    std::vector<std::string> order{};
    std::string file{}; ///< The name of the one file that the rest describes.
    std::vector<StoredColumn> columns{};
    std::int64_t rowCount = 0;

    /// Fails for a note of a later format.
    static Result<std::optional<LeafNote>> read(const Path& folder);
    Result<void> write(const Path& folder) const;
};

} // namespace penstock
