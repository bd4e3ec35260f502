#pragma once

#include "plugins/connectors/warehouse/sources/source_scan.h"

namespace penstock {

/// Parquet files that store a column which their `name=value` folders also give, all in one type.
struct OwnColumn {
    std::size_t position = 0; ///< Among the source's partition columns.
    std::string value{};      ///< SQL for the stored value.
    std::vector<PartitionFile> files{};
};

/// Fails unless every row holds its folder's value, which is about to take the place of its own.
Result<void> requireFolderValues(const OwnColumn& own, const FoundSource& source, const SourcePlaces& places,
                                 DuckDatabase& database);

} // namespace penstock
