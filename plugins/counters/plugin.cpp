#include "plugins/api/plugin.h"

#include "plugins/counters/counter_engine.h"
#include "plugins/counters/serving/services.h"

#include <QObject>

namespace penstock {

class CountersPlugin final : public QObject, public Plugin {
    Q_OBJECT
    Q_PLUGIN_METADATA(IID PENSTOCK_PLUGIN_IID FILE "plugin.json")
    Q_INTERFACES(penstock::Plugin)

public:
    Result<std::shared_ptr<Service>> createService(std::string_view name, EventLoop& loop) override {
        return name == "events" ? counters::createIntakeService(loop) : counters::createQueryService(loop);
    }

    Result<std::unique_ptr<Counter>> openCounter(const std::string& name,
                                                 const std::shared_ptr<const ServiceSetup>& setup) override {
        return counters::openCounter(name, setup);
    }
};

} // namespace penstock

#include "plugin.moc"
