#pragma once

#include "plugins/transfer/records/load_ledger.h"
#include "plugins/transfer/records/row_hashes.h"
#include "plugins/transfer/to_store/store_calls.h"

#include <algorithm>

namespace penstock {

/// What a store holds before a load.
struct Holdings {
    /// For a sync, the keys that have rows. For an upsert, only what the ledger must go on remembering.
    Listing listing{};
    /// The rows of the last sync, if the store still holds them as they were written.
    std::optional<RowHashes> rows{};
    /// In order, the `RowHash::key` of those among them that have since been evicted, deleted or expired.
    std::vector<std::uint64_t> lost{};

    bool holds(const RowHash& row) const {
        return rows && rows->contains(row) && !std::ranges::binary_search(lost, row.key);
    }
};

/// Text that changes when equal source values would be stored differently.
std::string shapeOf(const LoadOrder& load);

/// Goes by the ledger as far as the store's `state` bears it out, and asks `table` for the rest. That is the
/// load's table, under the ledger's key format.
Result<Holdings> findHoldings(const Load& load, RowTable& table, const RowTable::State& state,
                              const LoadLedger& ledger);

} // namespace penstock
