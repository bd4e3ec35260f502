#pragma once

#include "plugins/connectors/database/driver.h"

namespace penstock {

/// A database server as a SqlEngine and a TableSink. It connects when it is first used. `driver` must outlive
/// it.
std::unique_ptr<Connection> openDatabase(const Driver& driver, const ConnectionContext& context);

} // namespace penstock
