#pragma once

#include "plugins/api/connection.h"

namespace penstock {

/// A row store on Memcached servers, which may drop any row, and cannot list their keys. Opening a table to
/// write asks each server for its limits.
Result<std::unique_ptr<Connection>> openMemcached(const ConnectionContext& context);

} // namespace penstock
