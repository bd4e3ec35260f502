#include "plugins/counters/repair/reconcile.h"

#include "core/model/log.h"
#include "core/model/text.h"
#include "plugins/counters/store/reading.h"
#include "plugins/counters/tailing/session.h"

#include <boost/unordered/unordered_flat_set.hpp>

#include <ranges>

namespace penstock::counters {
namespace {

constexpr std::size_t keysAtOnce = 1000;
constexpr std::size_t mostExamples = 100;

/// By metric and summed field, which is empty for a count.
using Sums = std::map<std::pair<std::string, std::string>, Amount>;

void addSums(Sums& sum, const Sums& more, int sign = 1) {
    for (const auto& [name, amount] : more) {
        sum[name] += sign * amount;
        if (sum[name] == 0) {
            sum.erase(name);
        }
    }
}

/// Compares one tailer's share of a day. It is given the archive's keys one after another.
class Comparer {
public:
    Comparer(CounterStore& store, Checkpoint checkpoint, WindowRange range, Counter::Comparison& found)
        : m_store(store), m_checkpoint(std::move(checkpoint)), m_range(range), m_found(found) {}

    Result<void> add(const std::string& key, const Sums& archived) {
        if (m_keys.size() >= keysAtOnce && !m_keys.contains(key)) {
            TRY(compare(Subject::Kind::Key, std::exchange(m_keys, {})));
        }
        if (!m_keys.contains(key)) {
            ++m_found.keys;
            m_named.insert(fingerprintOf(key));
        }
        addSums(m_keys[key], archived);
        if (const std::string domain = domainOf(key); !domain.empty()) {
            addSums(m_domains[domain], archived);
        }
        return {};
    }

    Result<void> finish() {
        TRY(compare(Subject::Kind::Key, std::exchange(m_keys, {})));
        // The row of all keys also holds those that the archive does not name.
        const auto all = TRY(readCounted({Subject().rowKey(m_checkpoint.part)})).front();
        if (all != m_countedInKeys) {
            TRY(findExtraKeys());
        }
        if (all != m_countedInKeys) {
            m_hasFoundAny = true;
            ++m_found.different;
            addExample("(all keys together)", m_countedInKeys, all);
        }
        // A key that differs would only be found again in its domain.
        return m_hasFoundAny ? Result<void>() : compare(Subject::Kind::Domain, m_domains);
    }

private:
    static std::size_t fingerprintOf(std::string_view key) { return std::hash<std::string_view>()(key); }

    Result<void> findExtraKeys() {
        return m_store.visitKeys(Family::Total, [&](const std::vector<std::string>& rowKeys) -> Result<bool> {
            std::map<std::string, Sums> others;
            for (const std::string& rowKey : rowKeys) {
                if (const auto key = keyIn(rowKey, m_checkpoint.part);
                    key && m_named.insert(fingerprintOf(*key)).second) {
                    others.try_emplace(std::string(*key));
                }
            }
            TRY(compare(Subject::Kind::Key, others));
            return true;
        });
    }

    Result<std::vector<Sums>> readCounted(std::vector<std::string> headKeys) {
        const auto& summed = m_store.settings().sums;
        std::vector<Sums> all;
        for (const Windows& windows : TRY(readWindows(m_store, TRY(readHeads(m_store, std::move(headKeys))),
                                                      m_range, Users::Skipped))) {
            Sums& sums = all.emplace_back();
            for (const auto& [id, amount] : windows.sum()) {
                const Series& series =
                    id < m_checkpoint.series.size() ? m_checkpoint.series[id] : Series{"(new)"};
                if (series.summed.empty() || std::ranges::contains(summed, series.summed)) {
                    addSums(sums, {{{series.metric, series.summed}, amount}});
                }
            }
        }
        return all;
    }

    Result<void> compare(Subject::Kind kind, const std::map<std::string, Sums>& archived) {
        std::vector<std::string> headKeys;
        for (const std::string& name : archived | std::views::keys) {
            headKeys.push_back(Subject{kind, name}.rowKey(m_checkpoint.part));
        }
        const auto all = TRY(readCounted(std::move(headKeys)));
        for (const auto& [entry, counted] : std::views::zip(archived, all)) {
            addSums(m_countedInKeys, counted);
            if (counted != entry.second) {
                m_hasFoundAny = true;
                ++(counted.empty()        ? m_found.missing
                   : entry.second.empty() ? m_found.extra
                                          : m_found.different);
                addExample(entry.first, entry.second, counted);
            }
        }
        return {};
    }

    void addExample(const std::string& key, Sums archived, Sums counted) {
        Sums difference = archived;
        addSums(difference, counted, -1);
        const auto name = difference.begin()->first;
        const auto text = [&](Amount amount) {
            return name.second.empty() ? fmt::format("{}", amount) : sumText(amount);
        };
        if (m_found.examples.size() < mostExamples) {
            m_found.examples.push_back(
                {key, name.second.empty() ? name.first : fmt::format("{} of {}", name.second, name.first),
                 text(archived[name]), text(counted[name])});
        }
    }

    CounterStore& m_store;
    Checkpoint m_checkpoint;
    WindowRange m_range;
    Counter::Comparison& m_found;
    std::map<std::string, Sums> m_keys;
    std::map<std::string, Sums> m_domains;
    boost::unordered_flat_set<std::size_t> m_named; ///< The keys that have been compared.
    Sums m_countedInKeys;
    bool m_hasFoundAny = false;
};

std::string sumColumns(const CounterSettings& settings) {
    std::string columns = "tailer, key, metric, count(*)";
    for (const std::string& field : settings.sums) {
        const std::string pointer = "/" + replaceAll(replaceAll(field, "~", "~0"), "/", "~1");
        columns += fmt::format(", sum(json_extract_string(sums, {})::DECIMAL(38, {}))::VARCHAR",
                               standardDialect().quoteString(pointer), sumScale);
    }
    return columns;
}

Sums sumsIn(const TextRow& row, const CounterSettings& settings) {
    const std::string metric = row[2].value_or("");
    Sums sums{{{metric, ""}, parseNumber(row[3].value_or("")).value_or(0)}};
    for (const auto& [field, text] : std::views::zip(settings.sums, row | std::views::drop(4))) {
        // It has exactly `sumScale` digits after its point.
        addSums(sums, {{{metric, field},
                        parseNumber<Amount>(replaceAll(text.value_or("0"), ".", "")).value_or(0)}});
    }
    return sums;
}

Result<Counter::Comparison> compareDay(const CounterSettings& settings,
                                       const std::shared_ptr<const ServiceSetup>& setup,
                                       const std::optional<Station>& station, Date day,
                                       const std::stop_token& stop) {

    Archive archive(settings, *setup);
    TRY(station ? Archive(settings, *setup).drain(station->tailer, stop) : Result<void>());
    CounterStore store(settings, setup, std::chrono::seconds(60));
    const auto checkpoints = TRY(readCheckpoints(store));
    const auto range = WindowRange::ofDay(TRY(settings.windowForDay(day, coverageOf(checkpoints, settings))),
                                          day, settings.zone);
    Counter::Comparison found;
    std::map<std::string, Comparer> comparers;
    const auto comparerOf = [&](const std::string& tailer) -> Comparer& {
        const auto known = std::ranges::find(checkpoints, tailer, &Checkpoint::tailer);
        if (!comparers.contains(tailer)) {
            comparers.try_emplace(tailer, store,
                                  known != checkpoints.end() ? *known : Checkpoint{tailer, newPart()}, range,
                                  found);
        }
        return comparers.at(tailer);
    };
    if (station) {
        comparerOf(station->tailer);
    }
    const auto reader = TRY(archive.select(sumColumns(settings), day, "GROUP BY ALL ORDER BY tailer, key"));
    while (const auto batch = reader ? TRY(reader->next()) : std::nullopt) {
        if (stop.stop_requested()) {
            return fail(Error::Kind::Cancelled, "cancelled");
        }
        for (std::int64_t index = 0; index < batch->rowCount(); ++index) {
            const TextRow row = textRow(reader->columns(), *batch, index);
            found.events += parseNumber(row[3].value_or("")).value_or(0);
            TRY(comparerOf(row[0].value_or("")).add(row[1].value_or(""), sumsIn(row, settings)));
        }
    }
    for (Comparer& comparer : comparers | std::views::values) {
        TRY(comparer.finish());
    }
    for (const Checkpoint& other : checkpoints) {
        if (!comparers.contains(other.tailer)) {
            log::warning(
                "the tailer {} is not compared, since this warehouse has none of its events of that day",
                other.tailer);
        }
    }
    return found;
}

// The store and the spool's sealed batches hold the same events for as long as the turn is kept.
Result<Turn> evenUp(const CounterSettings& settings, const std::shared_ptr<const ServiceSetup>& setup,
                    Station& station, const std::stop_token& stop) {
    Turn turn = TRY(Turn::await(settings.folder, stop));
    Claim claim(station.tailer, seatOf(settings));
    Session session(settings, setup, station, claim, nullptr);
    TRY(session.begin(stop));
    TRY(session.catchUp(stop));
    TRY(session.end());
    return turn;
}

} // namespace

Result<Counter::Comparison> reconcile(const CounterSettings& settings,
                                      const std::shared_ptr<const ServiceSetup>& setup, Date day,
                                      const std::stop_token& stop) {
    if (!settings.archive || day < dateAt(settings.archive->oldestKept(currentInstant()), settings.zone)) {
        return fitForAlerts(
            refuse("{} has no `archive` that keeps the events of {}", settings.name, formatDate(day)));
    }
    auto station = TRY(Station::read(settings));
    if (station) {
        TRY(evenUp(settings, setup, *station, stop));
    }
    auto first = TRY(compareDay(settings, setup, station, day, stop));
    if (!station || first.missing + first.extra + first.different == 0) {
        return first;
    }
    // Events of that day may have come since. This time the tailer stands aside until the end.
    const Turn turn = TRY(evenUp(settings, setup, *station, stop));
    return compareDay(settings, setup, station, day, stop);
}

} // namespace penstock::counters
