#include "plugins/counters/store/flush.h"

#include <xxhash.h>

#include <algorithm>
#include <ranges>

namespace penstock::counters {
namespace {

constexpr std::size_t mostHeadsAtOnce = 4000;
constexpr std::size_t mostWeightAtOnce = 1'000'000;

// A head is written far more often than its pages, so it must stay small.
constexpr std::size_t mostWaitingWeight = 96;
constexpr std::size_t leastWaitingTallies = 4;

std::size_t weightOf(std::span<const Tally> tallies) {
    std::size_t weight = 0;
    for (const Tally& tally : tallies) {
        weight += tally.figures.size() + tally.users.weight();
    }
    return weight;
}

// A replay must decide the same. The limits differ by key, or all busy keys would spill in the same minute.
bool isDueToSpill(const Head& head, const Growth& growth) {
    const std::size_t tallies = head.waiting.size() + growth.tallies.size();
    return weightOf(head.waiting) + weightOf(growth.tallies) > mostWaitingWeight ||
           (tallies > leastWaitingTallies &&
            tallies > leastWaitingTallies + XXH3_64bits(growth.headKey.data(), growth.headKey.size()) % 8);
}

} // namespace

Result<void> Flush::add(Growth growth) {
    m_weight += weightOf(growth.tallies);
    m_growths.push_back(std::move(growth));
    return m_growths.size() >= mostHeadsAtOnce || m_weight >= mostWeightAtOnce ? writeHeads()
                                                                               : Result<void>();
}

Result<void> Flush::finish() {
    TRY(writeHeads());
    for (const Family family : m_store.families()) {
        TRY(m_store.settle(family));
    }
    return {};
}

Result<void> Flush::writeHeads() {
    auto rows = TRY(m_store.get(Family::Total, m_growths | std::views::transform(&Growth::headKey) |
                                                   std::ranges::to<std::vector>()));
    CounterStore::Swaps swaps;
    swaps.reserve(rows.size());
    Figures added;
    for (auto&& [growth, row] : std::views::zip(m_growths, rows)) {
        Head head = TRY(parseHead(row));
        added.clear();
        for (const Tally& tally : growth.tallies) {
            addFigures(added, tally.figures);
        }
        if (head.stamp < m_checkpoint.flush) {
            addFigures(head.totals, added);
            TRY(grow(head, growth));
            swaps.emplace_back(std::move(growth.headKey), std::move(row), toRow(head));
        }
        if (growth.key && m_store.settings().keepsTop) {
            m_top.note(*growth.key, head.totals, added, m_checkpoint.series);
        }
    }
    m_growths.clear();
    m_weight = 0;
    TRY(m_spill.write());
    TRY(m_store.swap(Family::Total, std::move(swaps)));
    return m_top.write(m_store, m_checkpoint);
}

Result<void> Flush::grow(Head& head, Growth& growth) {
    head.first = std::min(head.first, growth.tallies.front().start);
    head.last = std::max(head.last, growth.tallies.back().start);
    const bool mayBeBehindItsPages = head.stamp < m_checkpoint.torn && !head.waiting.empty();
    if (mayBeBehindItsPages || isDueToSpill(head, growth)) {
        TRY(m_spill.add(growth.headKey, head.stamp, std::exchange(head.waiting, {}), growth.tallies));
    } else {
        for (Tally& tally : growth.tallies) {
            addTally(head.waiting, std::move(tally));
        }
    }
    head.stamp = m_checkpoint.flush;
    return {};
}

} // namespace penstock::counters
