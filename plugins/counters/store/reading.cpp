#include "plugins/counters/store/reading.h"

#include <ranges>
#include <set>

namespace penstock::counters {

Result<std::vector<Reading>> readHeads(CounterStore& store, std::vector<std::string> headKeys) {
    auto rows = TRY(store.get(Family::Total, headKeys));
    std::vector<Reading> readings;
    for (auto&& [key, row] : std::views::zip(headKeys, rows)) {
        Head head = TRY(parseHead(row));
        readings.emplace_back(std::move(key), std::move(row), std::move(head));
    }
    return readings;
}

Figures Windows::sum() const {
    Figures sum;
    for (const Tally& tally : tallies | std::views::values) {
        addFigures(sum, tally.figures);
    }
    return sum;
}

// Rows are read in the opposite order to that of their writes, so none is older than the one before needs.
Result<std::vector<Windows>> readWindows(CounterStore& store, std::span<const Reading> subjects,
                                         WindowRange range, Users users) {
    const Window window = range.window;
    range.from = std::max(range.from, store.settings().firstKept(window, currentInstant()));
    WindowClock clock(store.settings().zone);
    std::vector<std::string> keys;
    std::vector<std::pair<std::size_t, int>> places;
    for (const auto& [index, subject] : std::views::enumerate(subjects)) {
        if (!subject.row) {
            continue;
        }
        const int last = pageNumber(window, std::min(range.to - 1, subject.head.last));
        for (int page = pageNumber(window, std::max(range.from, clock.startOf(window, subject.head.first)));
             page <= last; ++page) {
            keys.push_back(pageKey(subject.headKey, page));
            places.emplace_back(index, page);
        }
    }
    const auto pages = TRY(store.get(familyOf(window), std::exchange(keys, {})));

    std::vector<Windows> found(subjects.size());
    std::set<std::pair<std::size_t, int>> pagesAhead;
    std::vector<Sketch*> incomplete;
    for (const auto& [place, row] : std::views::zip(places, pages)) {
        const Reading& subject = subjects[place.first];
        Page page = TRY(parsePage(row));
        if (page.stamp > subject.head.stamp) {
            pagesAhead.insert(place);
            found[place.first].areAheadOfHead = true;
        }
        for (auto& [start, cell] : page.cells) {
            if (!range.holds(start)) {
                continue;
            }
            Tally& tally = found[place.first].tallies[start];
            tally = {start, only(window), std::move(cell.figures), std::move(cell.users)};
            if (cell.hasMoreUsers && users == Users::Read) {
                keys.push_back(usersKey(subject.headKey, start));
                incomplete.push_back(&tally.users);
            }
        }
    }
    const auto moreUsers = TRY(store.get(familyOf(window), std::move(keys)));
    for (const auto& [sketch, row] : std::views::zip(incomplete, moreUsers)) {
        sketch->add(TRY(parseUsers(row)));
    }

    for (const auto& [index, subject] : std::views::enumerate(subjects)) {
        auto& tallies = found[index].tallies;
        for (const Tally& tally : subject.head.waiting) {
            const Minute start = clock.startOf(window, tally.start);
            if ((tally.windows & only(window)) != 0 && range.holds(start) &&
                !pagesAhead.contains({index, pageNumber(window, start)})) {
                tallies.try_emplace(start, start, only(window)).first->second.add(tally);
            }
        }
        std::erase_if(tallies, [](const auto& entry) { return entry.second.figures.empty(); });
    }
    return found;
}

Result<Sketch> readAllTimeUsers(CounterStore& store, const Reading& subject) {
    Sketch users = TRY(parseUsers(TRY(store.getOne(Family::Extra, usersKey(subject.headKey)))));
    for (const Tally& tally : subject.head.waiting) {
        users.add(tally.users);
    }
    return users;
}

} // namespace penstock::counters
