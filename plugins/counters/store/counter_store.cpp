#include "plugins/counters/store/counter_store.h"

#include "core/model/enum_names.h"

#include <ranges>

namespace penstock::counters {
namespace {

ServedTable tableOf(const CounterSettings& settings, Family family) {
    const std::string name = "counters." + settings.name;
    ServedTable table{.name = name,
                      .store = settings.store,
                      .storeName = name,
                      .family = std::string(nameOf(family)),
                      .key = {"key"},
                      .ttl = std::nullopt,
                      .isWritable = true,
                      .cluster = settings.entry["cluster"].textOr("")};
    for (const auto& [window, retention] : settings.windows) {
        // A row's time runs from its last write, which may come before its window has ended, or even begun.
        if (familyOf(window) == family && retention.length) {
            table.ttl =
                *retention.length + furthestAhead + std::chrono::hours(window == Window::Day ? 25 : 1);
        }
    }
    Setting splits{.kind = Setting::Kind::List};
    for (const char digit : std::string_view("2468ace")) {
        splits.children.push_back(Setting::scalar({digit}));
    }
    table.options.set("split_keys", std::move(splits));
    return table;
}

} // namespace

struct CounterStore::Link {
    std::unique_ptr<Connection> connection;
    std::map<Family, std::unique_ptr<RowTable>> tables{};
};

CounterStore::CounterStore(CounterSettings settings, std::shared_ptr<const ServiceSetup> setup,
                           Duration patience)
    : m_settings(std::move(settings)), m_setup(std::move(setup)), m_patience(patience) {}

std::vector<Family> CounterStore::families() const {
    std::vector families(std::from_range,
                         m_settings.windows | std::views::keys | std::views::transform(familyOf));
    families.append_range(std::array{Family::Extra, Family::Total});
    return families;
}

Result<std::shared_ptr<RowTable>> CounterStore::open(Family family) {
    const std::scoped_lock lock(m_mutex);
    if (!m_link) {
        m_link = std::make_shared<Link>(TRY(m_setup->connect(m_settings.store)));
    }
    RowStore* store = m_link->connection->rowStore();
    if (store == nullptr) {
        return invalid("connection {} cannot hold counters", m_settings.store);
    }
    auto& table = m_link->tables[family];
    if (!table) {
        table = TRY(store->open(tableOf(m_settings, family)));
    }
    return std::shared_ptr<RowTable>(m_link, table.get());
}

template <typename T, typename Call>
Result<T> CounterStore::call(Family family, Call make) {
    const auto table = TRY(open(family));
    auto result = resultOf<T>([&](const auto& done) { make(*table, deadlineIn(m_patience), done); });
    if (!result) {
        const std::scoped_lock lock(m_mutex);
        m_link.reset();
    }
    return result;
}

Result<RowTable::Values> CounterStore::get(Family family, std::vector<std::string> keys) {
    if (keys.empty()) {
        return RowTable::Values();
    }
    return call<RowTable::Values>(family, [&](RowTable& table, Deadline deadline, const auto& done) {
        table.get(std::move(keys), deadline, done);
    });
}

Result<StoredRow> CounterStore::getOne(Family family, const std::string& key) {
    return std::move(TRY(get(family, {key})).front());
}

Result<void> CounterStore::swap(Family family, Swaps swaps) {
    std::erase_if(swaps, [](const RowTable::Swap& swap) { return swap.expected == swap.replacement; });
    if (swaps.empty()) {
        return {};
    }
    const auto made =
        TRY(call<RowTable::Presence>(family, [&](RowTable& table, Deadline deadline, const auto& done) {
            table.compareAndSet(std::move(swaps), deadline, done);
        }));
    if (std::ranges::contains(made, false)) {
        return fitForAlerts(fail(Error::Kind::Superseded, "rows of {} changed while they were being written",
                                 m_settings.name));
    }
    return {};
}

Result<void> CounterStore::settle(Family family) {
    return call<void>(
        family, [](RowTable& table, Deadline deadline, const auto& done) { table.barrier(deadline, done); });
}

Result<void> CounterStore::visitKeys(Family family, const KeyVisitor& visit) {
    for (std::optional<std::string> cursor = ""; cursor;) {
        auto page =
            TRY(call<RowTable::KeyPage>(family, [&](RowTable& table, Deadline deadline, const auto& done) {
                table.listKeys(*cursor, deadline, done);
            }));
        cursor = TRY(visit(std::move(page.keys))) ? page.next : std::nullopt;
    }
    return {};
}

Result<void> CounterStore::remove(Family family, std::vector<std::string> keys) {
    return call<void>(family, [&](RowTable& table, Deadline deadline, const auto& done) {
        table.remove(std::move(keys), deadline, done);
    });
}

Result<bool> CounterStore::mayForget() {
    return TRY(open(Family::Extra))->traits().needsMark;
}

} // namespace penstock::counters
