#pragma once

#include "core/project/project_settings.h"
#include "plugins/api/counter.h"

namespace penstock {

/// Loads the counters plugin, which the daemon must never do.
Result<std::unique_ptr<Counter>> openCounter(const ProjectSettings& project, const std::string& name);
/// The same, by the settings in the project's folder.
Result<std::unique_ptr<Counter>> openCounter(const ProjectLayout& layout, const std::string& name);

} // namespace penstock
