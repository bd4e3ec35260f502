#include "plugins/counters/store/flush.h"

#include <xxhash.h>

#include <algorithm>
#include <ranges>

namespace penstock::counters {
namespace {

constexpr std::size_t mostHeadsAtOnce = 4000;
constexpr std::size_t mostWeightAtOnce = 1'000'000;

constexpr std::size_t leastWaitingTallies = 4;
// What a spill costs beside its four sketches, in users that could be carried through one write instead.
constexpr std::size_t rowsCostOfSpill = 2000;

std::size_t weightOf(std::span<const Tally> tallies) {
    std::size_t weight = 0;
    for (const Tally& tally : tallies) {
        weight += tally.figures.size() + tally.users.weight();
    }
    return weight;
}

// What waits is written again with each flush, and a spill writes each sketch again whole. So the busier a
// key and the larger its sketches, the more is worth gathering. A replay must decide the same.
bool isDueToSpill(const Head& head, const Growth& growth, const SeriesList& series) {
    const std::size_t fresh = weightOf(growth.tallies);
    const std::size_t weight = weightOf(head.waiting) + fresh;
    const std::size_t sketch = std::min<std::size_t>(countIn(head.totals, series), Sketch::mostExact);
    const std::size_t tallies = head.waiting.size() + growth.tallies.size();
    // The limit differs by key, or all busy keys would spill in the same minute.
    return weight * weight > 2 * fresh * (rowsCostOfSpill + 4 * sketch) ||
           (tallies > leastWaitingTallies &&
            tallies > leastWaitingTallies + XXH3_64bits(growth.headKey.data(), growth.headKey.size()) % 8);
}

} // namespace

struct Flush::Writes {
    struct Rise {
        std::string_view key;
        Figures totals;
        Figures growth;
    };

    Spill spill;
    CounterStore::Swaps heads{};
    std::vector<Rise> rises{};
};

Result<void> Flush::add(Growth growth) {
    m_weight += weightOf(growth.tallies);
    m_growths.push_back(std::move(growth));
    return m_growths.size() >= mostHeadsAtOnce || m_weight >= mostWeightAtOnce ? prepareWrites()
                                                                               : Result<void>();
}

Result<void> Flush::finish() {
    TRY(prepareWrites());
    TRY(awaitWrites());
    std::vector<std::future<Result<void>>> settling;
    for (const Family family : m_store.families()) {
        if (family != Family::Total) {
            settling.push_back(std::async(std::launch::async, &CounterStore::settle, &m_store, family));
        }
    }
    for (auto& settled : settling) {
        TRY(settled.get());
    }
    return m_store.settle(Family::Total);
}

Result<void> Flush::prepareWrites() {
    auto rows = TRY(m_store.get(Family::Total, m_growths | std::views::transform(&Growth::headKey) |
                                                   std::ranges::to<std::vector>()));
    auto writes = std::make_unique<Writes>(Spill(m_store, m_checkpoint));
    writes->heads.reserve(rows.size());
    for (auto&& [growth, row] : std::views::zip(m_growths, rows)) {
        Head head = TRY(parseHead(row));
        Figures added;
        for (const Tally& tally : growth.tallies) {
            addFigures(added, tally.figures);
        }
        if (head.stamp < m_checkpoint.flush) {
            addFigures(head.totals, added);
            TRY(grow(head, growth, writes->spill));
            writes->heads.emplace_back(std::move(growth.headKey), std::move(row), toRow(head));
        }
        if (growth.key && m_store.settings().keepsTop) {
            writes->rises.emplace_back(*growth.key, std::move(head.totals), std::move(added));
        }
    }
    m_growths.clear();
    m_weight = 0;
    TRY(awaitWrites());
    m_writing = std::async(std::launch::async, [this, writes = std::move(writes)] { return write(*writes); });
    return {};
}

Result<void> Flush::write(Writes& writes) {
    TRY(writes.spill.write());
    TRY(m_store.swap(Family::Total, std::move(writes.heads)));
    for (const auto& [key, totals, growth] : writes.rises) {
        m_top.note(key, totals, growth, m_checkpoint.series);
    }
    return m_top.write(m_store, m_checkpoint);
}

Result<void> Flush::awaitWrites() {
    return m_writing.valid() ? m_writing.get() : Result<void>();
}

Result<void> Flush::grow(Head& head, Growth& growth, Spill& spill) const {
    head.first = std::min(head.first, growth.tallies.front().start);
    head.last = std::max(head.last, growth.tallies.back().start);
    const bool mayBeBehindItsPages = head.stamp < m_checkpoint.torn && !head.waiting.empty();
    if (mayBeBehindItsPages || isDueToSpill(head, growth, m_checkpoint.series)) {
        TRY(spill.add(growth.headKey, head.stamp, std::exchange(head.waiting, {}), growth.tallies));
    } else {
        for (Tally& tally : growth.tallies) {
            addTally(head.waiting, std::move(tally));
        }
    }
    head.stamp = m_checkpoint.flush;
    return {};
}

} // namespace penstock::counters
