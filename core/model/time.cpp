#include "core/model/time.h"

#include "core/model/text.h"

#include <algorithm>
#include <array>

namespace penstock {

using namespace std::chrono_literals;

Instant currentInstant() {
    return std::chrono::floor<Duration>(std::chrono::system_clock::now());
}

Result<Duration> parseDuration(std::string_view text) {
    using Unit = std::pair<std::string_view, Duration>;
    constexpr std::array<Unit, 5> units{{{"ms", 1ms}, {"s", 1s}, {"m", 1min}, {"h", 1h}, {"d", 24h}}};
    constexpr Duration longest = std::chrono::years(100);

    Duration total{};
    std::string_view rest = text;
    do {
        const std::string_view digits(rest.begin(), std::ranges::find_if_not(rest, isDigit));
        rest.remove_prefix(digits.size());
        const auto count = parseNumber(digits);
        const auto* unit =
            std::ranges::find_if(units, [&](const Unit& u) { return rest.starts_with(u.first); });
        if (!count || unit == units.end()) {
            return invalid("{} is not a duration; write one like 500ms, 30s, 5m, 2h or 14d", excerpt(text));
        }
        if (*count > (longest - total) / unit->second) {
            return invalid("{} is longer than 100 years", excerpt(text));
        }
        total += *count * unit->second;
        rest.remove_prefix(unit->first.size());
    } while (!rest.empty());
    return total;
}

Result<Duration> parseOffset(std::string_view text) {
    const bool negative = text.starts_with('-');
    const auto length =
        TRY(parseDuration(negative || text.starts_with('+') ? trimmed(text.substr(1)) : text));
    return negative ? -length : length;
}

std::string formatDuration(Duration duration) {
    const auto seconds = duration / 1s;
    if (duration < 1s) {
        return fmt::format("{}ms", duration.count());
    }
    if (duration < 1min) {
        const auto tenths = duration / 100ms % 10;
        return tenths == 0 ? fmt::format("{}s", seconds) : fmt::format("{}.{}s", seconds, tenths);
    }
    if (duration < 1h) {
        return fmt::format("{}m{:02}s", seconds / 60, seconds % 60);
    }
    return fmt::format("{}h{:02}m", seconds / 3600, seconds / 60 % 60);
}

Result<Date> parseDate(std::string_view text) {
    if (text.size() == 10) {
        const auto part = [&](std::size_t at, std::size_t length) {
            return parseNumber(text.substr(at, length)).value_or(0);
        };
        // A day that does not exist rolls over into another, and so reads back differently.
        const Date date(part(0, 4), part(5, 2), part(8, 2));
        if (date.year() > 0 && formatDate(date) == text) {
            return date;
        }
    }
    return invalid("{} is not a date; write one like 2024-01-31", excerpt(text));
}

std::string formatDate(Date date) {
    return fmt::format("{:04}-{:02}-{:02}", date.year(), date.month(), date.day());
}

Result<TimeZone> loadTimeZone(const std::string& name) {
    TimeZone zone;
    const bool isDatabaseName =
        !name.empty() && name[0] >= 'A' && name[0] <= 'Z' && !name.starts_with("Fixed/");
    if (!isDatabaseName || !cctz::load_time_zone(name, &zone)) {
        return invalid("{} is not a time zone; write a name like UTC or Asia/Shanghai", excerpt(name));
    }
    return zone;
}

Date dateAt(Instant instant, const TimeZone& zone) {
    return Date(cctz::convert(instant, zone));
}

Instant startOfDay(Date date, const TimeZone& zone) {
    return cctz::convert(cctz::civil_second(date), zone);
}

Instant shifted(Instant instant, Duration offset, const TimeZone& zone) {
    if (offset == 0ms || offset % 24h != 0ms) {
        return instant + offset;
    }
    const auto fraction = instant - std::chrono::floor<std::chrono::seconds>(instant);
    return cctz::convert(cctz::convert(instant, zone) + offset / 1s, zone) + fraction;
}

Result<Instant> parseInstant(const std::string& text) {
    Instant instant;
    if (!cctz::parse("%Y-%m-%dT%H:%M:%E*S%Ez", text, cctz::utc_time_zone(), &instant)) {
        return invalid("{} is not an instant; write one like 2024-01-31T06:00:00+08:00", excerpt(text));
    }
    return instant;
}

std::string formatInstant(Instant instant, const TimeZone& zone) {
    return cctz::format("%E4Y-%m-%dT%H:%M:%E*S%Ez", instant, zone);
}

} // namespace penstock
