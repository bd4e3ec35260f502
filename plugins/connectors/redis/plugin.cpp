#include "plugins/api/plugin.h"

#include "plugins/connectors/redis/redis_store.h"
#include "plugins/connectors/redis/rewrite_task.h"

#include <QObject>

namespace penstock {

class RedisPlugin final : public QObject, public Plugin {
    Q_OBJECT
    Q_PLUGIN_METADATA(IID PENSTOCK_PLUGIN_IID FILE "plugin.json")
    Q_INTERFACES(penstock::Plugin)

public:
    Result<std::unique_ptr<Connection>> openConnection(const ConnectionContext& context) override {
        return openRedis(context);
    }
    Result<std::unique_ptr<Task>> createTask(std::string_view /*kind*/) override {
        return std::make_unique<RewriteTask>();
    }
};

} // namespace penstock

#include "plugin.moc"
