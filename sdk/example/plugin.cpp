// A connector of the type `folder`, which keeps each served row in a file of its own.

#include "plugins/api/plugin.h"

#include "core/io/fingerprint.h"
#include "folder_table.h"

#include <QObject>

namespace penstock {

class FolderStore final : public Connection, public RowStore {
public:
    explicit FolderStore(Path root) : m_root(std::move(root)) {}

    RowStore* rowStore() override { return this; }

    Result<std::unique_ptr<RowTable>> open(const ServedTable& table) override {
        const Path folder = m_root / fingerprint(table.storeName) / table.family;
        TRY(createFolders(folder));
        return std::make_unique<FolderTable>(folder, table.ttl);
    }

private:
    Path m_root;
};

class FolderPlugin final : public QObject, public Plugin {
    Q_OBJECT
    Q_PLUGIN_METADATA(IID PENSTOCK_PLUGIN_IID FILE "plugin.json")
    Q_INTERFACES(penstock::Plugin)

public:
    Result<std::unique_ptr<Connection>> openConnection(const ConnectionContext& context) override {
        return std::make_unique<FolderStore>(context.projectFolder / context.settings["path"].text);
    }
};

} // namespace penstock

#include "plugin.moc"
