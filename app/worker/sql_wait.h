#pragma once

#include "plugins/api/task.h"

namespace penstock {

/// Runs a `wait`'s SQL until it gives true or a number other than 0. Each try has a new host, since a session
/// keeps the version of a table that it first saw. Only a mistake in the SQL fails it: a table may be
/// missing, or a server down, until the wait is over.
Result<void> waitForSql(const Setting& wait, const std::function<std::unique_ptr<Host>()>& newHost,
                        const std::stop_token& stop);

} // namespace penstock
