#pragma once

#include "core/project/project_settings.h"

namespace penstock {

/// Fails, and suggests a near name, unless there is such an entry under `counters`.
Result<void> requireCounter(const ProjectSettings& project, std::string_view name);

} // namespace penstock
