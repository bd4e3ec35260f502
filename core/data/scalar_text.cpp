#include "core/data/scalar_text.h"

#include <fmt/compile.h>

#include <algorithm>
#include <chrono>
#include <cmath>

namespace penstock {
namespace {

constexpr std::int64_t secondsPerDay = 86'400;

char* put(char* out, std::string_view text) {
    return std::ranges::copy(text, out).out;
}

char* putTwoDigits(char* out, unsigned value) {
    out[0] = static_cast<char>('0' + value / 10);
    out[1] = static_cast<char>('0' + value % 10);
    return out + 2;
}

// Rounds down, so that the remainder is never negative.
std::pair<std::int64_t, std::int64_t> divide(std::int64_t value, std::int64_t divisor) {
    const auto remainder = value % divisor;
    return remainder < 0 ? std::pair(value / divisor - 1, remainder + divisor)
                         : std::pair(value / divisor, remainder);
}

char* putFraction(char* out, std::int64_t fraction, std::int64_t perSecond) {
    if (fraction == 0) {
        return out;
    }
    // Adding a whole second gives the leading zeros, behind a 1 that the point then replaces.
    char* end = fmt::format_to(out, FMT_COMPILE("{}"), fraction + perSecond);
    *out = '.';
    while (end[-1] == '0') {
        --end;
    }
    return end;
}

char* putClock(char* out, unsigned seconds) {
    out = putTwoDigits(out, seconds / 3600);
    *out++ = ':';
    out = putTwoDigits(out, seconds / 60 % 60);
    *out++ = ':';
    return putTwoDigits(out, seconds % 60);
}

char* putDay(char* out, std::int64_t days) {
    // The calendar repeats every 400 years, which brings any day within the range of std::chrono::year.
    constexpr std::int64_t daysPerCycle = 146'097;
    const auto [cycles, day] = divide(days, daysPerCycle);
    const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(day))};
    const std::int64_t year = static_cast<int>(date.year()) + cycles * 400;
    if (year >= 0 && year <= 9999) [[likely]] {
        out = putTwoDigits(putTwoDigits(out, year / 100), year % 100);
    } else {
        out = fmt::format_to(out, "{:+05}", year);
    }
    *out++ = '-';
    out = putTwoDigits(out, static_cast<unsigned>(date.month()));
    *out++ = '-';
    return putTwoDigits(out, static_cast<unsigned>(date.day()));
}

template <typename Integer>
bool isInfinite(Integer value) {
    return value == std::numeric_limits<Integer>::max() || value <= -std::numeric_limits<Integer>::max();
}

template <typename Float>
char* putFloat(char* out, Float value) {
    if (std::isfinite(value)) [[likely]] {
        return fmt::format_to(out, FMT_COMPILE("{}"), value);
    }
    if (std::isnan(value)) {
        return put(out, "NaN");
    }
    return put(out, value < 0 ? "-Infinity" : "Infinity");
}

} // namespace

char* writeDecimal(char* out, __int128 unscaled, int scale) {
    auto magnitude = static_cast<unsigned __int128>(unscaled);
    if (unscaled < 0) {
        *out++ = '-';
        magnitude = -magnitude;
    }
    char* end = magnitude <= UINT64_MAX
                    ? fmt::format_to(out, FMT_COMPILE("{}"), static_cast<std::uint64_t>(magnitude))
                    : fmt::format_to(out, FMT_COMPILE("{}"), magnitude);
    if (scale == 0) {
        return end;
    }
    if (const auto missing = scale + 1 - (end - out); missing > 0) {
        std::copy_backward(out, end, end + missing);
        std::fill_n(out, missing, '0');
        end += missing;
    }
    std::copy_backward(end - scale, end, end + 1);
    *(end - scale) = '.';
    return end + 1;
}

char* writeFloat(char* out, float value) {
    return putFloat(out, value);
}

char* writeFloat(char* out, double value) {
    return putFloat(out, value);
}

char* writeDate(char* out, std::int32_t days) {
    return isInfinite(days) ? put(out, days < 0 ? "-infinity" : "infinity") : putDay(out, days);
}

char* writeTimeOfDay(char* out, std::int64_t units, std::int64_t perSecond) {
    return putFraction(putClock(out, units / perSecond), units % perSecond, perSecond);
}

char* writeTimestamp(char* out, std::int64_t units, std::int64_t perSecond, bool isUtc) {
    if (isInfinite(units)) {
        return put(out, units < 0 ? "-infinity" : "infinity");
    }
    const auto [seconds, fraction] = divide(units, perSecond);
    const auto [days, secondOfDay] = divide(seconds, secondsPerDay);
    out = putDay(out, days);
    *out++ = 'T';
    out = putFraction(putClock(out, secondOfDay), fraction, perSecond);
    return isUtc ? put(out, "Z") : out;
}

char* writeInterval(char* out, std::int32_t months, std::int32_t days, std::int64_t units,
                    std::int64_t perSecond) {
    *out++ = 'P';
    if (months != 0) {
        out = fmt::format_to(out, "{}M", months);
    }
    if (days != 0) {
        out = fmt::format_to(out, "{}D", days);
    }
    if (units == 0 && (months != 0 || days != 0)) {
        return out;
    }
    out = fmt::format_to(out, "T{}{}", units < 0 ? "-" : "", std::abs(units / perSecond));
    return put(putFraction(out, std::abs(units % perSecond), perSecond), "S");
}

} // namespace penstock
