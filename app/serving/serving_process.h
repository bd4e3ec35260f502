#pragma once

#include "app/client/client.h"

#include <sys/types.h>

namespace penstock {

struct ServingOptions {
    Target target;
    std::string listen{}; ///< In place of the project's address.
    pid_t supervisor = 0; ///< The daemon whose child this is, and with which it ends.
};

/// Runs the plugins' services behind one HTTP server. It returns only if it cannot start; on a signal it
/// answers the requests that it has, and ends the process.
Result<void> runServing(const ServingOptions& options);

} // namespace penstock
