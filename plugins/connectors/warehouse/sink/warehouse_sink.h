#pragma once

#include "plugins/api/connection.h"

namespace penstock {

/// Loads the warehouse's tables, each load in a session of its own. A replace works as `into` does, and so
/// gives the table the rows' columns. `context` must outlive the result.
std::unique_ptr<TableSink> warehouseSink(const ConnectionContext& context);

} // namespace penstock
