#pragma once

#include "core/model/time.h"

#include <bitset>
#include <optional>
#include <set>
#include <vector>

namespace penstock {

/// A cron expression: Debian's five fields, or Quartz's six or seven.
class Cron {
public:
    static Result<Cron> parse(std::string_view text);

    /// The first match after `after`. Clock changes follow Debian's cron: a job at a fixed time fires when a
    /// gap ends and once in an overlap; one with `*` in its minute or hour follows the wall clock.
    std::optional<Instant> next(Instant after, const TimeZone& zone) const;

private:
    friend class CronReader;
    using Values = std::bitset<60>;

    /// `15W`, `L`, `L-2` or `LW`.
    struct DayOfMonth {
        int day; ///< From 1, or 0 and below to count back from the last.
        bool isNearestWeekday;
    };
    /// `FRI#3`, or with `nth` 0, `FRIL`.
    struct NthWeekday {
        int weekday; ///< Sunday is 0.
        int nth;
    };

    bool matchesDayOfMonth(Date date) const;
    bool matchesWeekday(Date date) const;
    std::optional<cctz::civil_second> firstFrom(cctz::civil_second from) const;

    Values m_seconds{1};
    Values m_minutes;
    Values m_hours;
    Values m_days;
    Values m_months;
    Values m_weekdays;
    std::vector<DayOfMonth> m_specialDays;
    std::vector<NthWeekday> m_nthWeekdays;
    std::set<int> m_years; ///< None for any.
    bool m_takesEitherDay = false;
    bool m_followsWallClock = false;
};

} // namespace penstock
