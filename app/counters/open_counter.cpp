#include "app/counters/open_counter.h"

#include "app/connections.h"
#include "app/serving/project_setup.h"
#include "core/project/project.h"

namespace penstock {

Result<std::unique_ptr<Counter>> openCounter(const ProjectSettings& project, const std::string& name) {
    return PluginCatalog::withInstalled(project.pluginFolders())
        .openCounter(name, std::make_shared<ProjectSetup>(project, ClusterChoices()));
}

Result<std::unique_ptr<Counter>> openCounter(const ProjectLayout& layout, const std::string& name) {
    return openCounter(TRY(Project::loadSettings(layout, findExtensions)), name);
}

} // namespace penstock
