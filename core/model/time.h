#pragma once

#include "core/model/result.h"

#include <cctz/civil_time.h>
#include <cctz/time_zone.h>

#include <chrono>

namespace penstock {

using Duration = std::chrono::milliseconds;
using Instant = std::chrono::time_point<std::chrono::system_clock, Duration>;
using Date = cctz::civil_day;
using TimeZone = cctz::time_zone;

Instant currentInstant();

/// `500ms`, `30s`, `5m`, `2h`, `14d`, or several at once (`1h30m`). At most 100 years.
Result<Duration> parseDuration(std::string_view text);
/// A duration with an optional sign, such as `-1d`.
Result<Duration> parseOffset(std::string_view text);
/// Rounded for people: `120ms`, `4.2s`, `3m05s`, `2h10m`.
std::string formatDuration(Duration duration);

/// Exactly `YYYY-MM-DD`, and a day that exists.
Result<Date> parseDate(std::string_view text);
std::string formatDate(Date date);

/// A name from the tz database. The host's own zone has no name here, so that no result can depend on it.
Result<TimeZone> loadTimeZone(const std::string& name);
Date dateAt(Instant instant, const TimeZone& zone);
Instant startOfDay(Date date, const TimeZone& zone);
/// Adds an offset. Whole days move along the calendar, and so keep the time of day over a clock change.
Instant shifted(Instant instant, Duration offset, const TimeZone& zone);

/// ISO 8601 with an offset or `Z`.
Result<Instant> parseInstant(const std::string& text);
/// As `2027-01-05T06:00:00+08:00`, with a fraction only if there is one.
std::string formatInstant(Instant instant, const TimeZone& zone);

} // namespace penstock
