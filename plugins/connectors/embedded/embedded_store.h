#pragma once

#include "plugins/api/connection.h"

namespace penstock {

/// The row store that needs no server: a SQLite file for each table and family, in the project's state
/// folder. Other readers see a table's writes all at once, at the barrier that follows them.
Result<std::unique_ptr<Connection>> openEmbeddedStore(const ConnectionContext& context);

} // namespace penstock
