#include "plugins/connectors/embedded/embedded_store.h"

#include "core/io/channel.h"
#include "plugins/connectors/embedded/row_file.h"

#include <thread>

namespace penstock {
namespace {

/// Runs calls on the file in order, on a thread of its own. A local file always answers, so deadlines do not
/// apply.
class EmbeddedTable final : public RowTable {
public:
    explicit EmbeddedTable(RowFile file)
        : m_file(std::move(file)), m_thread([this] {
              while (auto call = m_calls.receive()) {
                  (*call)();
              }
          }) {}
    EmbeddedTable(EmbeddedTable&&) = delete;
    ~EmbeddedTable() override { m_calls.close(); }

    void get(std::vector<std::string> keys, Deadline /*deadline*/, Done<Values> done) override {
        enqueue([this, keys = std::move(keys), done] { done(m_file.get(keys)); });
    }
    void put(RowBlock rows, Deadline /*deadline*/, Done<void> done) override {
        enqueue([this, rows = std::move(rows), done] { done(m_file.put(rows)); });
    }
    void remove(std::vector<std::string> keys, Deadline /*deadline*/, Done<void> done) override {
        enqueue([this, keys = std::move(keys), done] { done(m_file.remove(keys)); });
    }
    void listKeys(std::string cursor, Deadline /*deadline*/, Done<KeyPage> done) override {
        enqueue([this, cursor = std::move(cursor), done] { done(m_file.listKeys(cursor)); });
    }
    void barrier(Deadline /*deadline*/, Done<void> done) override {
        enqueue([this, done] { done(m_file.commit()); });
    }

private:
    template <typename Call>
    void enqueue(Call call) {
        m_calls.send(std::packaged_task<void()>(std::move(call)));
    }

    RowFile m_file;
    Channel<std::packaged_task<void()>> m_calls;
    std::jthread m_thread;
};

class EmbeddedStore final : public Connection, public RowStore {
public:
    explicit EmbeddedStore(Path stateFolder) : m_stateFolder(std::move(stateFolder)) {}

    RowStore* rowStore() override { return this; }

    Result<std::unique_ptr<RowTable>> open(const ServedTable& table) override {
        const Path folder = m_stateFolder / "store";
        if (!isFolder(folder)) {
            TRY(createPrivateFolder(m_stateFolder));
            TRY(createFolders(folder));
            TRY(syncToDisk(m_stateFolder));
        }
        const Path file = folder / fmt::format("{}.{}.db", table.storeName, table.family);
        return std::make_unique<EmbeddedTable>(TRY(RowFile::open(file, table.ttl)));
    }

private:
    Path m_stateFolder;
};

} // namespace

Result<std::unique_ptr<Connection>> openEmbeddedStore(const ConnectionContext& context) {
    return std::make_unique<EmbeddedStore>(context.stateFolder);
}

} // namespace penstock
