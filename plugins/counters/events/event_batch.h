#pragma once

#include "plugins/counters/events/event_parser.h"
#include "plugins/counters/store/flush.h"

#include <deque>

namespace penstock::counters {

/// The events of one flush, in 16 bytes each.
class EventBatch {
public:
    /// Events are tallied by the finest window that is still kept at `now`.
    EventBatch(const CounterSettings& settings, Instant now);
    EventBatch(EventBatch&&) = delete;
    ~EventBatch();

    /// `series` has the id of its count, and then that of each of its amounts that is there.
    void add(const Event& event, std::span<const SeriesId> series);

    /// Its events and their amounts.
    std::int64_t size() const { return std::ssize(m_marks); }
    /// About what it takes, now and while it is poured.
    std::size_t bytes() const { return m_marks.size() * sizeof(Mark) + m_otherBytes; }

    /// Adds the growth of each key, of each domain and of all keys to a flush, which must end before this.
    /// Call it once.
    Result<void> pourInto(Flush& flush, const Checkpoint& checkpoint);

private:
    /// One event's count, or one of its amounts.
    struct Mark {
        std::uint32_t key;
        Minute start;
        std::uint64_t series : 64 - userHashBits;
        /// For a count, the user or 0; for an amount, its place in `m_amounts`.
        std::uint64_t detail : userHashBits;
    };
    struct Keys;
    class Tallier;

    std::map<Window, Minute> m_firstKept;
    WindowClock m_clock;
    std::unique_ptr<Keys> m_keys;
    std::vector<Mark> m_marks;
    std::deque<Amount> m_amounts;
    std::size_t m_otherBytes = 0;
};

} // namespace penstock::counters
