#pragma once

#include "plugins/counters/store/checkpoint.h"

namespace penstock::counters {

/// Moves the tallies that wait in heads to their pages, and their users to sketches. It may be done again
/// after a crash: a page's stamp says what it already has, and a sketch takes a user only once.
class Spill {
public:
    /// For the flush that the checkpoint has begun. Both must outlive it.
    Spill(CounterStore& store, const Checkpoint& checkpoint);

    /// `waited` are those of the head as it was stored with that stamp, and `fresh` those of this flush.
    Result<void> add(const std::string& headKey, FlushNumber stamp, std::span<const Tally> waited,
                     std::span<const Tally> fresh);
    /// Writes all that was added. Only then may the heads be written without it.
    Result<void> write();

private:
    struct PageChange {
        std::string headKey;
        int number;
        FlushNumber headStamp;
        std::map<Minute, Tally> waited{};
        std::map<Minute, Tally> fresh{};
    };
    using UserChanges = std::vector<std::pair<std::string, Sketch>>;

    Result<void> writePages(Window window, std::vector<PageChange> changes);
    Result<void> writeUsers(Family family, UserChanges changes);

    CounterStore& m_store;
    FlushNumber m_flush;
    WindowClock m_clock;
    std::map<Window, Minute> m_firstKept;
    std::map<Window, std::vector<PageChange>> m_pages;
    UserChanges m_allTimeUsers;
    std::size_t m_tallies = 0;
};

} // namespace penstock::counters
