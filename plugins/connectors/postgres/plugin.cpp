#include "plugins/api/plugin.h"

#include "plugins/connectors/database/database.h"
#include "plugins/connectors/postgres/postgres_driver.h"

#include <QObject>

namespace penstock {

class PostgresPlugin final : public QObject, public Plugin {
    Q_OBJECT
    Q_PLUGIN_METADATA(IID PENSTOCK_PLUGIN_IID FILE "plugin.json")
    Q_INTERFACES(penstock::Plugin)

public:
    Result<std::unique_ptr<Connection>> openConnection(const ConnectionContext& context) override {
        return openDatabase(postgresDriver(), context);
    }
};

} // namespace penstock

#include "plugin.moc"
