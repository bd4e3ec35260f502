#pragma once

#include "plugins/api/connection.h"

namespace penstock {

/// A session with the embedded warehouse: DuckDB, in this process, over the project's Parquet folders and
/// sources.
Result<std::unique_ptr<Connection>> openWarehouse(const ConnectionContext& context);

} // namespace penstock
