#include "plugins/counters/store/clearing.h"

#include "plugins/counters/model/subject.h"
#include "plugins/counters/store/reading.h"

#include <ranges>

namespace penstock::counters {
namespace {

Result<void> clearIn(CounterStore& store, std::vector<std::string> headKeys, Date day, Window whole) {
    const CounterSettings& settings = store.settings();

    auto readings = TRY(readHeads(store, std::move(headKeys)));
    std::vector heads(std::from_range, readings | std::views::transform(&Reading::head));
    for (const Window window : settings.windows | std::views::keys) {
        const auto found =
            TRY(readWindows(store, readings, WindowRange::ofDay(window, day, settings.zone), Users::Skipped));
        for (auto&& [head, windows] : std::views::zip(heads, found)) {
            for (const auto& [start, tally] : windows.tallies) {
                Tally opposite{start, only(window)};
                addFigures(opposite.figures, tally.figures, -1);
                addTally(head.waiting, std::move(opposite));
            }
            addFigures(head.totals, window == whole ? windows.sum() : Figures(), -1);
        }
    }
    CounterStore::Swaps swaps;
    for (auto&& [reading, head] : std::views::zip(readings, heads)) {
        swaps.emplace_back(std::move(reading.headKey), std::move(reading.row), toRow(head));
    }
    return store.swap(Family::Total, std::move(swaps));
}

} // namespace

Result<void> clearDay(CounterStore& store, const Checkpoint& checkpoint, Date day) {
    constexpr std::size_t headsAtOnce = 500;
    const Window whole =
        TRY(store.settings().windowForDay(day, coverageOf({&checkpoint, 1}, store.settings())));
    TRY(store.visitKeys(Family::Total, [&](std::vector<std::string> keys) -> Result<bool> {
        std::erase_if(keys, [&](const std::string& key) { return !isOfPart(key, checkpoint.part); });
        std::ranges::sort(keys);
        keys.erase(std::ranges::unique(keys).begin(), keys.end());
        for (const auto some : keys | std::views::chunk(headsAtOnce)) {
            TRY(clearIn(store, {std::from_range, some}, day, whole));
        }
        return true;
    }));
    return store.settle(Family::Total);
}

Result<void> removePart(CounterStore& store, const std::string& part) {
    for (const Family family : store.families()) {
        TRY(store.visitKeys(family, [&](std::vector<std::string> keys) -> Result<bool> {
            std::erase_if(keys, [&](const std::string& key) { return !isOfPart(key, part); });
            TRY(store.remove(family, std::move(keys)));
            return true;
        }));
        TRY(store.settle(family));
    }
    return {};
}

} // namespace penstock::counters
