#pragma once

#include "core/model/cluster_choice.h"
#include "core/project/project_settings.h"
#include "plugins/api/plugin_catalog.h"
#include "plugins/api/service.h"

namespace penstock {

/// One version of a project's settings, as services see it.
class ProjectSetup final : public ServiceSetup {
public:
    ProjectSetup(ProjectSettings project, ClusterChoices choices);

    Path projectFolder() const override { return m_project.layout().folder; }
    Path stateFolder() const override { return m_project.layout().stateFolder(); }
    TimeZone zone() const override { return m_project.zone(); }
    const Setting& file() const override { return m_project.file(); }
    std::vector<std::string> servedNames() const override;
    Result<ServedTable> servedTable(const std::string& name) const override;
    std::string fingerprintOf(const ServedTable& table) const override;
    Result<std::unique_ptr<Connection>> connect(const std::string& name) const override;

private:
    ProjectSettings m_project;
    ClusterChoices m_choices;
    PluginCatalog m_plugins;
};

} // namespace penstock
