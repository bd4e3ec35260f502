#pragma once

#include "core/model/served_table.h"
#include "core/model/setting.h"
#include "core/project/layout.h"

namespace penstock {

/// The names of the two connections that every project has, which are also the names of their types.
constexpr std::string_view warehouseConnection = "warehouse";
constexpr std::string_view embeddedConnection = "embedded";

/// The contents of `penstock.yaml`, with its defaults. Secrets are in it only as references.
class ProjectSettings {
public:
    /// What `file` lacks, or has in the wrong shape, reads as its default.
    ProjectSettings(ProjectLayout layout, Setting file);

    const ProjectLayout& layout() const { return m_layout; }
    const Setting& file() const { return m_file; }

    TimeZone zone() const;
    int slots() const;
    std::vector<Path> pluginFolders() const;
    /// Maps by name.
    const Setting& connections() const { return m_connections; }
    const Setting& sources() const { return m_file["sources"]; }

    /// These errors suggest a near name.
    Result<Setting> connection(std::string_view name) const;
    /// The entry of that name, or else the longest pattern that covers it.
    Result<ServedTable> servedTable(const std::string& name) const;

private:
    ProjectLayout m_layout;
    Setting m_file;
    Setting m_connections;
};

} // namespace penstock
