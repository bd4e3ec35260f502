#pragma once

#include "core/project/layout.h"

namespace penstock {

/// Owns the project until SIGTERM or SIGINT: follows its schedules, runs what is due, reloads edited files,
/// and serves the control API. Running tasks go on when it returns, and the next daemon adopts them.
Result<void> runDaemon(const ProjectLayout& layout);

} // namespace penstock
