#pragma once

#include "plugins/api/sql_engine.h"
#include "plugins/connectors/warehouse/tables/partitions.h"

namespace penstock {

/// Counts rows and NULLs from the files' footers alone. Gives nothing unless `where` is empty, or plainly
/// picks whole partitions.
Result<std::optional<StoredCounts>> footerCounts(const LinkedFiles& files, const std::string& where,
                                                 DuckDatabase& database);

} // namespace penstock
