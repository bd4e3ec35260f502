#include "plugins/counters/store/spill.h"

#include <ranges>

namespace penstock::counters {
namespace {

// A window with more has them in a row of its own, so that its page stays small.
constexpr std::size_t mostUsersInPage = 24;
// Each may bring a sketch of 16 KB for every kind of window into memory.
constexpr std::size_t mostTalliesAtOnce = 1000;

} // namespace

Spill::Spill(CounterStore& store, const Checkpoint& checkpoint)
    : m_store(store), m_flush(checkpoint.flush), m_clock(store.settings().zone) {
    for (const Window window : store.settings().windows | std::views::keys) {
        m_firstKept[window] = store.settings().firstKept(window, currentInstant());
    }
}

Result<void> Spill::add(const std::string& headKey, FlushNumber stamp, std::span<const Tally> waited,
                        std::span<const Tally> fresh) {
    const std::array groups{std::pair(waited, &PageChange::waited), std::pair(fresh, &PageChange::fresh)};
    for (const auto [window, firstKept] : m_firstKept) {
        std::map<int, PageChange> pages;
        for (const auto& [tallies, cells] : groups) {
            for (const Tally& tally : tallies) {
                const Minute start = m_clock.startOf(window, tally.start);
                if ((tally.windows & only(window)) != 0 && start >= firstKept) {
                    const int number = pageNumber(window, start);
                    (pages.try_emplace(number, headKey, number, stamp).first->second.*cells)[start].add(
                        tally);
                }
            }
        }
        m_pages[window].append_range(pages | std::views::values | std::views::as_rvalue);
    }
    Sketch users;
    for (const Tally& tally : groups | std::views::keys | std::views::join) {
        users.add(tally.users);
    }
    if (users.weight() > 0) {
        m_allTimeUsers.emplace_back(usersKey(headKey), std::move(users));
    }
    m_tallies += waited.size() + fresh.size();
    return m_tallies >= mostTalliesAtOnce ? write() : Result<void>();
}

Result<void> Spill::write() {
    m_tallies = 0;
    for (auto& [window, changes] : m_pages) {
        TRY(writePages(window, std::exchange(changes, {})));
    }
    return writeUsers(Family::Extra, std::exchange(m_allTimeUsers, {}));
}

Result<void> Spill::writePages(Window window, std::vector<PageChange> changes) {
    std::vector<std::string> keys;
    for (const PageChange& change : changes) {
        keys.push_back(pageKey(change.headKey, change.number));
    }
    auto rows = TRY(m_store.get(familyOf(window), keys));
    CounterStore::Swaps swaps;
    UserChanges moreUsers;
    for (auto&& [change, key, row] : std::views::zip(changes, keys, rows)) {
        Page page = TRY(parsePage(row));
        if (page.stamp >= m_flush) {
            continue;
        }
        if (page.stamp <= change.headStamp) {
            for (const auto& [start, tally] : change.waited) {
                change.fresh[start].add(tally);
            }
        }
        for (const auto& [start, tally] : change.fresh) {
            Page::Cell& cell = page.cells[start];
            addFigures(cell.figures, tally.figures);
            cell.users.add(tally.users);
            if (cell.users.weight() > mostUsersInPage) {
                cell.hasMoreUsers = true;
                moreUsers.emplace_back(usersKey(change.headKey, start), std::exchange(cell.users, {}));
            }
        }
        page.stamp = m_flush;
        swaps.emplace_back(std::move(key), std::move(row), toRow(page));
    }
    TRY(writeUsers(familyOf(window), std::move(moreUsers)));
    return m_store.swap(familyOf(window), std::move(swaps));
}

Result<void> Spill::writeUsers(Family family, UserChanges changes) {
    auto rows = TRY(m_store.get(family, changes | std::views::keys | std::ranges::to<std::vector>()));
    CounterStore::Swaps swaps;
    for (auto&& [change, row] : std::views::zip(changes, rows)) {
        Sketch users = TRY(parseUsers(row));
        users.add(change.second);
        swaps.emplace_back(std::move(change.first), std::move(row), toRow(users));
    }
    return m_store.swap(family, std::move(swaps));
}

} // namespace penstock::counters
