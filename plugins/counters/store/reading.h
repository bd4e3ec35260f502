#pragma once

#include "plugins/counters/store/counter_store.h"

namespace penstock::counters {

/// The windows of one kind that start from `from` on and before `to`.
struct WindowRange {
    Window window = Window::Day;
    Minute from = 0;
    Minute to = INT32_MAX;

    static WindowRange ofDay(Window window, Date day, const TimeZone& zone) {
        return {window, minuteOf(startOfDay(day, zone)), minuteOf(startOfDay(day + 1, zone))};
    }
    bool holds(Minute start) const { return start >= from && start < to; }
};

/// One subject as one tailer has counted it.
struct Reading {
    std::string headKey;
    StoredRow row;
    Head head;
};

Result<std::vector<Reading>> readHeads(CounterStore& store, std::vector<std::string> headKeys);

struct Windows {
    std::map<Minute, Tally> tallies{}; ///< Only those with events.
    /// A flush has reached some of them since the head was read, so they may hold more than its totals do.
    bool areAheadOfHead = false;

    Figures sum() const;
};

enum class Users { Skipped, Read };

/// For each subject, those windows of the range that are still kept.
Result<std::vector<Windows>> readWindows(CounterStore& store, std::span<const Reading> subjects,
                                         WindowRange range, Users users);
Result<Sketch> readAllTimeUsers(CounterStore& store, const Reading& subject);

} // namespace penstock::counters
