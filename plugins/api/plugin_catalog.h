#pragma once

#include "core/model/extensions.h"
#include "plugins/api/task.h"

namespace penstock {

class EventLoop;
class Plugin;
class Service;
class ServiceSetup;

/// The plugins in some folders. Making it reads only their metadata; a plugin's code is loaded when it is
/// first used, and stays loaded. A broken plugin fails only what uses it.
class PluginCatalog {
public:
    /// Where two plugins offer the same name, the one in the earlier folder is used.
    explicit PluginCatalog(const std::vector<Path>& folders);

    /// The plugins installed with this library, then those in `projectFolders`.
    static PluginCatalog withInstalled(std::vector<Path> projectFolders);

    const Extensions& extensions() const { return m_extensions; }

    /// Of the type that the context's settings name.
    Result<std::unique_ptr<Connection>> openConnection(const ConnectionContext& context) const;
    Result<std::unique_ptr<Task>> createTask(const std::string& kind) const;
    std::vector<std::string> serviceNames() const;
    Result<std::shared_ptr<Service>> createService(const std::string& name, EventLoop& loop) const;
    Result<std::unique_ptr<Counter>> openCounter(const std::string& name,
                                                 const std::shared_ptr<const ServiceSetup>& setup) const;

private:
    using Files = std::map<std::string, Path>;

    Result<void> add(const Path& file);
    Result<Plugin*> load(const Files& files, const std::string& name, std::string_view what) const;

    Extensions m_extensions;
    Files m_connectors;
    Files m_engines;
    Files m_services;
};

} // namespace penstock
