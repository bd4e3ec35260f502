#include "tests/plugins/counters/memory_store.h"

#include "core/model/json.h"
#include "core/model/text.h"
#include "tests/support/results.h"

namespace penstock {
namespace {

Failure notForCounters() {
    return invalid("counters must not make this call");
}

class MemoryTable final : public RowTable {
public:
    MemoryTable(const MemoryProject& project, const std::string& family)
        : m_project(project), m_rows((*project.rows)[family]) {}

    void get(std::vector<std::string> keys, Deadline /*deadline*/, Done<Values> done) override {
        Values values;
        for (const std::string& key : keys) {
            values.push_back(rowAt(key));
        }
        done(std::move(values));
    }

    void compareAndSet(std::vector<Swap> swaps, Deadline /*deadline*/, Done<Presence> done) override {
        Presence made;
        for (const Swap& swap : swaps) {
            if (const auto allowed = m_project.beforeWrite(); !allowed) {
                done(Failure(allowed.error()));
                return;
            }
            made.push_back(rowAt(swap.key) == swap.expected);
            if (made.back()) {
                m_rows[swap.key] = swap.replacement.value();
            }
        }
        done(std::move(made));
    }

    void listKeys(std::string /*cursor*/, Deadline /*deadline*/, Done<KeyPage> done) override {
        done(KeyPage{keysOf(m_rows), std::nullopt});
    }
    void barrier(Deadline /*deadline*/, Done<void> done) override { done({}); }

    void state(Deadline /*deadline*/, Done<State> done) override { done(notForCounters()); }
    void put(RowBlock /*rows*/, Deadline /*deadline*/, Done<void> done) override { done(notForCounters()); }
    void remove(std::vector<std::string> /*keys*/, Deadline /*deadline*/, Done<void> done) override {
        done(notForCounters());
    }
    void has(std::vector<std::string> /*keys*/, Deadline /*deadline*/, Done<Presence> done) override {
        done(notForCounters());
    }
    void renew(std::vector<std::string> /*keys*/, Deadline /*deadline*/, Done<Presence> done) override {
        done(notForCounters());
    }

private:
    std::optional<std::string> rowAt(const std::string& key) const {
        const auto found = m_rows.find(key);
        return found != m_rows.end() ? std::optional(found->second) : std::nullopt;
    }

    const MemoryProject& m_project;
    std::map<std::string, std::string>& m_rows;
};

class MemoryStore final : public Connection, public RowStore {
public:
    explicit MemoryStore(const MemoryProject& project) : m_project(project) {}

    RowStore* rowStore() override { return this; }
    Result<std::unique_ptr<RowTable>> open(const ServedTable& table) override {
        return std::make_unique<MemoryTable>(m_project, table.family);
    }

private:
    const MemoryProject& m_project;
};

} // namespace

void MemoryProject::configure(std::string_view entry) {
    m_file = settingFromJson(JsonObject{{"counters", JsonObject{{"c", must(parseJson(entry))}}}});
}

std::shared_ptr<MemoryProject> MemoryProject::twin() const {
    auto other = std::make_shared<MemoryProject>(toText(toJson(m_file["counters"]["c"])));
    other->folder = folder;
    other->rows = rows;
    return other;
}

Result<std::unique_ptr<Connection>> MemoryProject::connect(const std::string& /*name*/) const {
    return std::make_unique<MemoryStore>(*this);
}

} // namespace penstock
