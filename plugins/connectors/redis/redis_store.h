#pragma once

#include "plugins/api/connection.h"

namespace penstock {

/// A row store on one Redis server: the key `TABLE.FAMILY:KEY` holds the row's JSON, and there are no other
/// keys. Writes show to readers as they arrive. Nothing is sent until a table is used.
Result<std::unique_ptr<Connection>> openRedis(const ConnectionContext& context);

} // namespace penstock
