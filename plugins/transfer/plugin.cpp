#include "plugins/api/plugin.h"

#include "plugins/transfer/transfer_task.h"

#include <QObject>

namespace penstock {

class TransferPlugin final : public QObject, public Plugin {
    Q_OBJECT
    Q_PLUGIN_METADATA(IID PENSTOCK_PLUGIN_IID FILE "plugin.json")
    Q_INTERFACES(penstock::Plugin)

public:
    Result<std::unique_ptr<Task>> createTask(std::string_view /*kind*/) override {
        return std::make_unique<TransferTask>();
    }
};

} // namespace penstock

#include "plugin.moc"
