#pragma once

#include "core/project/project_settings.h"

#include <stop_token>

namespace penstock {

/// The daemon's child for one counter. It tails until `stop`, and tells the daemon the counter's status every
/// second. Refused the stream, it stands by, and asks again only once the other tailer has gone quiet, so
/// that two never take it from each other in turn.
Result<void> tailForDaemon(const ProjectSettings& project, const std::string& name,
                           const std::stop_token& stop);

} // namespace penstock
