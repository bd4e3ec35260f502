#include "plugins/connectors/database/time_values.h"

#include "core/model/text.h"

namespace penstock {
namespace {

bool take(std::string_view& text, char c) {
    const bool isThere = text.starts_with(c);
    text.remove_prefix(isThere ? 1 : 0);
    return isThere;
}

// -1 if there are not that many digits.
int takeDigits(std::string_view& text, std::size_t count) {
    const auto number = text.size() >= count ? parseNumber<unsigned>(text.substr(0, count)) : std::nullopt;
    text.remove_prefix(number ? count : 0);
    return number ? static_cast<int>(*number) : -1;
}

// `HH[:MM[:SS]]` in microseconds.
std::optional<std::int64_t> takeClock(std::string_view& text) {
    const int hours = takeDigits(text, 2);
    const int minutes = take(text, ':') ? takeDigits(text, 2) : 0;
    const int seconds = take(text, ':') ? takeDigits(text, 2) : 0;
    if (std::min({hours, minutes, seconds}) < 0 || hours > 24 || std::max(minutes, seconds) > 59) {
        return std::nullopt;
    }
    return (hours * 3600 + minutes * 60 + seconds) * microsPerSecond;
}

std::chrono::seconds wholeSeconds(std::int64_t micros) {
    return std::chrono::floor<std::chrono::seconds>(std::chrono::microseconds(micros));
}

TimeZone::civil_lookup lookUp(std::int64_t clock, const TimeZone& zone) {
    return zone.lookup(cctz::civil_second(1970, 1, 1) + wholeSeconds(clock).count());
}

} // namespace

std::optional<WrittenTime> WrittenTime::parse(std::string_view text) {
    const int year = takeDigits(text, 4);
    const int month = take(text, '-') ? takeDigits(text, 2) : -1;
    const int day = take(text, '-') ? takeDigits(text, 2) : -1;
    const std::chrono::year_month_day date{std::chrono::year(year), std::chrono::month(month),
                                           std::chrono::day(day)};
    if (year < 0 || !date.ok()) {
        return std::nullopt;
    }
    WrittenTime time{std::chrono::sys_days(date).time_since_epoch().count() * microsPerDay};
    if (take(text, ' ') || take(text, 'T')) {
        const auto clock = takeClock(text);
        if (!clock) {
            return std::nullopt;
        }
        time.clock += *clock;
        if (take(text, '.')) {
            for (auto unit = microsPerSecond / 10; !text.empty() && isDigit(text.front()); unit /= 10) {
                time.clock += takeDigits(text, 1) * unit;
            }
        }
        const bool isBehind = text.starts_with('-');
        if (take(text, 'Z')) {
            time.offset = 0;
        } else if (take(text, '+') || take(text, '-')) {
            const auto offset = takeClock(text);
            if (!offset) {
                return std::nullopt;
            }
            time.offset = isBehind ? -*offset : *offset;
        }
    }
    return text.empty() ? std::optional(time) : std::nullopt;
}

std::int64_t WrittenTime::inUtc(const TimeZone& zone) const {
    if (offset) {
        return clock - *offset;
    }
    return clock +
           (lookUp(clock, zone).pre.time_since_epoch() - wholeSeconds(clock)).count() * microsPerSecond;
}

std::int64_t WrittenTime::inZone(const TimeZone& zone) const {
    if (!offset) {
        return clock;
    }
    const std::int64_t utc = clock - *offset;
    return utc + zone.lookup(std::chrono::sys_seconds(wholeSeconds(utc))).offset * microsPerSecond;
}

bool WrittenTime::isAmbiguous(const TimeZone& zone) const {
    return !offset && lookUp(clock, zone).kind == TimeZone::civil_lookup::REPEATED;
}

} // namespace penstock
