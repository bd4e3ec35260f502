#include "plugins/api/plugin_catalog.h"

#include "core/model/json.h"
#include "core/model/text.h"
#include "plugins/api/plugin.h"

#include <QJsonDocument>
#include <QPluginLoader>

#include <dlfcn.h>

namespace penstock {
namespace {

Path installedPluginFolder() {
    static const char anchor = 0;
    Dl_info library{};
    ::dladdr(&anchor, &library);
    return Path(library.dli_fname).parent_path().lexically_normal() / "plugins";
}

} // namespace

PluginCatalog::PluginCatalog(const std::vector<Path>& folders) {
    for (const Path& folder : folders) {
        const auto entries = listFolder(folder);
        if (!entries) {
            m_extensions.unreadable.push_back(entries.error().message);
            continue;
        }
        for (const auto& entry : *entries) {
            if (const auto added = entry.path().extension() == ".so" ? add(entry.path()) : Result<void>();
                !added) {
                m_extensions.unreadable.push_back(added.error().message);
            }
        }
    }
}

PluginCatalog PluginCatalog::withInstalled(std::vector<Path> projectFolders) {
    projectFolders.insert(projectFolders.begin(), installedPluginFolder());
    return PluginCatalog(projectFolders);
}

Result<void> PluginCatalog::add(const Path& file) {
    const QPluginLoader loader(QString::fromStdString(file));
    const QJsonObject header = loader.metaData();
    if (header.isEmpty()) {
        return fail("plugin {} cannot be read: {}", file.string(), loader.errorString().toStdString());
    }
    if (const std::string iid = header["IID"].toString().toStdString(); iid != PENSTOCK_PLUGIN_IID) {
        return fail("plugin {} was built for {}, and this Penstock takes {}", file.string(), excerpt(iid),
                    excerpt(PENSTOCK_PLUGIN_IID));
    }
    const QByteArray text = QJsonDocument(header["MetaData"].toObject()).toJson(QJsonDocument::Compact);
    const Setting metadata = settingFromJson(TRY(parseJson(text.toStdString())));
    for (const Setting& type : metadata["connections"].children) {
        const auto capabilities = type["capabilities"].texts();
        const auto has = [&](std::string_view name) { return std::ranges::contains(capabilities, name); };
        m_extensions.connectionTypes.try_emplace(
            type.key, Extensions::ConnectionType{type["schema"], has("sql_engine"), has("row_store"),
                                                 has("table_sink")});
        m_connectors.try_emplace(type.key, file);
    }
    for (const Setting& kind : metadata["tasks"].children) {
        m_extensions.taskKinds.try_emplace(kind.key, kind["schema"]);
        m_engines.try_emplace(kind.key, file);
    }
    for (const std::string& name : metadata["services"].texts()) {
        m_services.try_emplace(name, file);
    }
    return {};
}

Result<Plugin*> PluginCatalog::load(const Files& files, const std::string& name,
                                    std::string_view what) const {
    const auto found = files.find(name);
    if (found == files.end()) {
        const auto reasons = join(m_extensions.unreadable, "; ");
        return invalid("no plugin offers the {} {}{}{}", what, excerpt(name), reasons.empty() ? "" : ": ",
                       reasons);
    }
    QPluginLoader loader(QString::fromStdString(found->second));
    auto* plugin = qobject_cast<Plugin*>(loader.instance());
    if (plugin == nullptr) {
        return fail("plugin {} cannot be loaded: {}", found->second.string(),
                    loader.errorString().toStdString());
    }
    return plugin;
}

Result<std::unique_ptr<Connection>> PluginCatalog::openConnection(const ConnectionContext& context) const {
    return TRY(load(m_connectors, context.settings["type"].text, "connection type"))->openConnection(context);
}

Result<std::unique_ptr<Task>> PluginCatalog::createTask(const std::string& kind) const {
    return TRY(load(m_engines, kind, "task kind"))->createTask(kind);
}

std::vector<std::string> PluginCatalog::serviceNames() const {
    return keysOf(m_services);
}

Result<std::shared_ptr<Service>> PluginCatalog::createService(const std::string& name,
                                                              EventLoop& loop) const {
    return TRY(load(m_services, name, "service"))->createService(name, loop);
}

Result<std::unique_ptr<Counter>>
PluginCatalog::openCounter(const std::string& name, const std::shared_ptr<const ServiceSetup>& setup) const {
    return TRY(load(m_services, "counters", "service"))->openCounter(name, setup);
}

} // namespace penstock
