#pragma once

#include "core/model/table_name.h"
#include "plugins/api/service.h"
#include "plugins/counters/model/windows.h"

namespace penstock::counters {

/// How long something is kept.
struct Retention {
    std::optional<Duration> length; ///< Nothing for ever.

    Instant oldestKept(Instant now) const { return length ? std::max(now - *length, Instant()) : Instant(); }
};

/// For each kind of window, the time from which it has been kept as it is now. Earlier ones may lack events.
using Coverage = std::map<Window, Instant>;

/// An event may be dated this far ahead of the tailer's clock.
constexpr std::chrono::days furthestAhead(1);

/// One entry under `counters`, with its defaults.
struct CounterSettings {
    std::string name;
    Setting entry;
    TimeZone zone;
    Path projectFolder;
    Path folder; ///< This host's files of the counter.

    std::string time;
    std::string key;
    std::string metric;   ///< Empty if all events are alike.
    std::string distinct; ///< Empty if users are not counted.
    std::vector<std::string> dimensions;
    std::vector<std::string> sums;

    std::map<Window, Retention> windows; ///< At least one.
    std::optional<Retention> archive;
    bool keepsTop = true;
    std::string store;
    Duration flushInterval{};
    std::size_t batchBytes = 0;
    Duration longestLag{};

    /// `NotFound` for an unknown name.
    static Result<CounterSettings> of(const std::string& name, const ServiceSetup& setup);
    /// The same counter as an earlier `entry` set it.
    CounterSettings asOf(const Setting& earlier) const;

    Window finestWindow() const { return windows.begin()->first; }
    WindowSet windowSet() const;
    /// The start of the oldest window of that kind that is still kept.
    Minute firstKept(Window window, Instant now) const;
    /// The longest kind of window that still has all of a day.
    Result<Window> windowForDay(Date day, const Coverage& coverage) const;
    Path warehouseFolder() const { return projectFolder / "warehouse"; }
    TableName archiveTable() const { return {"events", name}; }

private:
    void readEntry();
};

} // namespace penstock::counters
