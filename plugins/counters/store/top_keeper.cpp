#include "plugins/counters/store/top_keeper.h"

#include <algorithm>
#include <ranges>
#include <unordered_set>

namespace penstock::counters {
namespace {

// A list is cut back to this when it has doubled. It is longer than any answer, so that the lists of several
// tailers nearly always prove which keys are best in sum.
constexpr std::size_t keptOverall = 1000;
constexpr std::size_t keptPerDomain = 128;
constexpr std::size_t mostOutlines = 200'000;

std::size_t keptIn(std::string_view domain) {
    return domain.empty() ? keptOverall : keptPerDomain;
}

} // namespace

void TopKeeper::note(std::string_view key, const Figures& totals, const Figures& growth,
                     const SeriesList& series) {
    const std::string domain = domainOf(key);
    auto& overall = m_rises[""];
    auto* inDomain = domain.empty() ? nullptr : &m_rises[domain];
    for (const Figure& figure : growth) {
        const SeriesId metric = series.metricOf(figure.series);
        auto& rises = overall[metric];
        if (!rises.empty() && rises.back().key.data() == key.data()) {
            continue;
        }
        const std::int64_t after = countIn(totals, series, metric);
        rises.push_back({key, after - countIn(growth, series, metric), after});
        if (inDomain != nullptr) {
            (*inDomain)[metric].push_back(rises.back());
        }
    }
}

Result<void> TopKeeper::write(CounterStore& store, const Checkpoint& checkpoint) {
    const auto keepPassed = [](std::vector<Rise>& rises, const Rank& bar) {
        std::erase_if(rises, [&](const Rise& rise) {
            return bar.isBehind(rise.before, rise.key) || !bar.isBehind(rise.after, rise.key);
        });
    };
    std::vector<std::string> keys;
    std::vector<std::pair<Scope, std::vector<Rise>>> changes;
    for (auto& [domain, metrics] : std::exchange(m_rises, {})) {
        for (auto& [metric, rises] : metrics) {
            const Subject scope{domain.empty() ? Subject::Kind::All : Subject::Kind::Domain, domain};
            std::string key = topListKey(scope, checkpoint.part, metric);
            if (const auto known = m_outlines.find(key); known != m_outlines.end()) {
                keepPassed(rises, known->second.bar);
            }
            if (!rises.empty()) {
                keys.push_back(std::move(key));
                changes.emplace_back(Scope(domain, metric), std::move(rises));
            }
        }
    }
    if (m_outlines.size() > mostOutlines) {
        m_outlines.clear();
    }
    auto rows = TRY(store.get(Family::Extra, keys));
    CounterStore::Swaps swaps;
    for (auto&& [key, change, row] : std::views::zip(keys, changes, rows)) {
        auto& [scope, rises] = change;
        if (const auto known = m_outlines.find(key);
            row && known != m_outlines.end() &&
            known->second.size + rises.size() <= 2 * keptIn(scope.first)) {
            known->second.size += rises.size();
            std::string longer = *row;
            for (const Rise& rise : rises) {
                addToRow(longer, rise.key);
            }
            swaps.emplace_back(std::move(key), std::move(row), std::move(longer));
            continue;
        }
        TopList list = TRY(parseTopList(row));
        keepPassed(rises, list.bar);
        if (!rises.empty()) {
            TRY(admit(list, scope, rises, store, checkpoint));
            swaps.emplace_back(key, std::move(row), toRow(list));
        }
        m_outlines[key] = {std::move(list.bar), list.keys.size()};
    }
    return store.swap(Family::Extra, std::move(swaps));
}

Result<void> TopKeeper::admit(TopList& list, const Scope& scope, std::span<const Rise> passed,
                              CounterStore& store, const Checkpoint& checkpoint) const {
    const std::unordered_set newcomers(std::from_range, passed | std::views::transform(&Rise::key));
    // A replay or a rebuild brings some that are there already.
    std::ranges::sort(list.keys);
    list.keys.erase(std::ranges::unique(list.keys).begin(), list.keys.end());
    std::erase_if(list.keys, [&](const std::string& key) { return newcomers.contains(key); });
    const std::size_t kept = keptIn(scope.first);
    if (list.keys.size() + passed.size() <= 2 * kept) {
        for (const Rise& rise : passed) {
            list.keys.emplace_back(rise.key);
        }
        return {};
    }
    const auto counts = TRY(readCounts(store, checkpoint, scope.second, list.keys));
    std::vector<Rank> ranks;
    for (auto&& [count, key] : std::views::zip(counts, list.keys)) {
        ranks.emplace_back(count, std::move(key));
    }
    for (const Rise& rise : passed) {
        ranks.emplace_back(rise.after, std::string(rise.key));
    }
    sortRanks(ranks);
    if (list.bar.isBehind(ranks[kept].count, ranks[kept].key)) {
        list.bar = ranks[kept];
    }
    list.keys.assign_range(ranks | std::views::take(kept) | std::views::transform(&Rank::key));
    return {};
}

} // namespace penstock::counters
