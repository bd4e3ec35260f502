#pragma once

#include "core/model/run.h"
#include "plugins/connectors/warehouse/duck/database.h"

namespace penstock {

/// `_penstock.json`, beside the Parquet files of a table or partition, and swapped in with them. Files that
/// another program wrote have none.
struct LeafNote {
    std::optional<RunStamp> run{}; ///< Nothing if no run wrote the rows.
    std::vector<DuckColumn> partitionColumns{};
    std::string shape{}; ///< Equal where the files' columns are.
    std::int64_t rowCount = 0;

    /// Fails for a note of a later format.
    static Result<std::optional<LeafNote>> read(const Path& folder);
    Result<void> write(const Path& folder) const;
};

} // namespace penstock
