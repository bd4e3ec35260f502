#include "core/schedule/cron.h"

#include <algorithm>

namespace penstock {
namespace {

using cctz::civil_second;
using Lookup = cctz::time_zone::civil_lookup;

int weekdayOf(Date date) {
    return (static_cast<int>(cctz::get_weekday(date)) + 1) % 7;
}

int lastDayOfMonth(Date date) {
    return Date(date.year(), date.month() + 1, 0).day();
}

// The nearest day from Monday to Friday, within the month.
int nearestWeekday(Date date) {
    const int day = date.day();
    if (weekdayOf(date) == 6) {
        return day == 1 ? 3 : day - 1;
    }
    if (weekdayOf(date) == 0) {
        return day == lastDayOfMonth(date) ? day - 2 : day + 1;
    }
    return day;
}

} // namespace

std::optional<Instant> Cron::next(Instant after, const TimeZone& zone) const {
    const auto earliest = std::chrono::floor<std::chrono::seconds>(after) + std::chrono::seconds(1);
    const civil_second now = cctz::convert(earliest, zone);
    auto match = firstFrom(m_followsWallClock ? now : cctz::convert(after, zone) + 1);

    // In the first pass through an overlap, the second pass comes before any later time of day.
    const Lookup overlap = zone.lookup(now);
    if (m_followsWallClock && overlap.kind == Lookup::REPEATED && earliest < overlap.trans &&
        (!match || zone.lookup(*match).pre >= overlap.trans)) {
        return next(overlap.trans - Duration(1), zone);
    }
    for (; match; match = firstFrom(*match + 1)) {
        const Lookup found = zone.lookup(*match);
        if (found.kind == Lookup::SKIPPED) {
            if (!m_followsWallClock) {
                return found.trans;
            }
        } else if (found.pre >= earliest) {
            return found.pre;
        } else if (m_followsWallClock) {
            return found.post;
        }
    }
    return std::nullopt;
}

bool Cron::matchesDayOfMonth(Date date) const {
    return m_days[date.day()] || std::ranges::any_of(m_specialDays, [&](const DayOfMonth& special) {
               const int day = special.day > 0 ? special.day : lastDayOfMonth(date) + special.day;
               if (day < 1 || day > lastDayOfMonth(date)) {
                   return false;
               }
               return date.day() ==
                      (special.isNearestWeekday ? nearestWeekday(Date(date.year(), date.month(), day)) : day);
           });
}

bool Cron::matchesWeekday(Date date) const {
    return m_weekdays[weekdayOf(date)] || std::ranges::any_of(m_nthWeekdays, [&](const NthWeekday& wanted) {
               const bool isNth = wanted.nth == 0 ? date.day() + 7 > lastDayOfMonth(date)
                                                  : (date.day() + 6) / 7 == wanted.nth;
               return isNth && wanted.weekday == weekdayOf(date);
           });
}

std::optional<civil_second> Cron::firstFrom(civil_second from) const {
    // The rarest day, a fifth Monday in February, comes at least every 40 years.
    const auto lastYear = m_years.empty() ? from.year() + 41 : *m_years.rbegin();
    const auto matchesDay = [&](Date date) {
        return m_takesEitherDay ? matchesDayOfMonth(date) || matchesWeekday(date)
                                : matchesDayOfMonth(date) && matchesWeekday(date);
    };
    for (civil_second time = from; time.year() <= lastYear;) {
        if (!m_years.empty() && !m_years.contains(static_cast<int>(time.year()))) {
            time = cctz::civil_year(time) + 1;
        } else if (!m_months[time.month()]) {
            time = cctz::civil_month(time) + 1;
        } else if (!matchesDay(Date(time))) {
            time = Date(time) + 1;
        } else if (!m_hours[time.hour()]) {
            time = cctz::civil_hour(time) + 1;
        } else if (!m_minutes[time.minute()]) {
            time = cctz::civil_minute(time) + 1;
        } else if (!m_seconds[time.second()]) {
            ++time;
        } else {
            return time;
        }
    }
    return std::nullopt;
}

} // namespace penstock
