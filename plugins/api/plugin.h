#pragma once

#include "plugins/api/task.h"

#include <QtPlugin>

/// Names this API and its version. A plugin built for another version is refused.
#define PENSTOCK_PLUGIN_IID "penstock.Plugin/1"

namespace penstock {

class EventLoop;
class Service;
class ServiceSetup;

/// A plugin's root object. Its metadata says which connection types, task kinds and services it offers, and
/// it is asked only for those. No exception may leave a plugin.
class Plugin {
public:
    virtual ~Plugin() = default;

    virtual Result<std::unique_ptr<Connection>> openConnection(const ConnectionContext& /*context*/) {
        return fail("the plugin offers no connections");
    }
    virtual Result<std::unique_ptr<Task>> createTask(std::string_view /*kind*/) {
        return fail("the plugin offers no tasks");
    }

    virtual Result<std::shared_ptr<Service>> createService(std::string_view /*name*/, EventLoop& /*loop*/) {
        return fail("the plugin offers no services");
    }

    /// Asked of the plugin that offers the service `counters`.
    virtual Result<std::unique_ptr<Counter>>
    openCounter(const std::string& /*name*/, const std::shared_ptr<const ServiceSetup>& /*setup*/) {
        return fail("the plugin offers no counters");
    }
};

} // namespace penstock

Q_DECLARE_INTERFACE(penstock::Plugin, PENSTOCK_PLUGIN_IID)
