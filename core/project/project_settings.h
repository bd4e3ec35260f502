#pragma once

#include "core/model/served_table.h"
#include "core/model/setting.h"
#include "core/project/layout.h"
#include "core/project/secret.h"

#include <map>

namespace penstock {

/// The names of the two connections that every project has, which are also the names of their types.
constexpr std::string_view warehouseConnection = "warehouse";
constexpr std::string_view embeddedConnection = "embedded";

/// The contents of `penstock.yaml`, with its defaults. Secrets are in it only as references.
class ProjectSettings {
public:
    /// What `file` lacks, or has in the wrong shape, reads as its default.
    ProjectSettings(ProjectLayout layout, Setting file, std::set<Secret> secrets = {});

    /// What runs need of it, as JSON, and back. Channels are left out, since their URLs are secrets.
    std::string stored() const;
    static Result<ProjectSettings> restore(ProjectLayout layout, std::string_view stored);
    /// Equal for equal contents.
    const std::string& fingerprint() const { return m_fingerprint; }

    const ProjectLayout& layout() const { return m_layout; }
    const Setting& file() const { return m_file; }

    TimeZone zone() const;
    /// Those that its connections name.
    const std::set<Secret>& secrets() const { return m_secrets; }
    int slots() const;
    std::map<std::string, int> pools() const;
    std::string listenAddress() const { return m_file["listen"].textOr("127.0.0.1:7420"); }
    std::int64_t largestLogBytes() const;
    /// How long after a run's end its record, and its logs, are kept.
    Duration historyRetention() const;
    Duration logRetention() const;
    /// How long what a check measured is kept.
    Duration qualityRetention() const {
        return m_file["retention"]["quality"].duration().value_or(std::chrono::days(800));
    }
    Duration probeRetention() const {
        return m_file["retention"]["probes"].duration().value_or(std::chrono::days(14));
    }
    /// How many bad rows a broken rule keeps, unless its check says otherwise.
    std::int64_t sampleRows() const { return m_file["samples"].integer().value_or(5); }
    std::vector<Path> pluginFolders() const;
    /// Maps by name.
    const Setting& connections() const { return m_connections; }
    const Setting& sources() const { return m_file["sources"]; }

    /// The URLs that are typed in place, to be masked like secrets.
    std::vector<std::string> privateUrls() const;

    /// These errors suggest a near name.
    Result<Setting> connection(std::string_view name) const;
    Result<Setting> channel(std::string_view name) const;
    /// The entry of that name, or else the longest pattern that covers it.
    Result<ServedTable> servedTable(const std::string& name) const;

private:
    ProjectLayout m_layout;
    Setting m_file;
    Setting m_connections;
    std::set<Secret> m_secrets;
    std::string m_fingerprint;
};

} // namespace penstock
