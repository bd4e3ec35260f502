#pragma once

#include <cstddef>
#include <cstdint>

// The text of numbers and times. Each function writes at `out`, which has room for `longestScalarText` bytes,
// and returns the end of what it wrote.
namespace penstock {

constexpr std::size_t longestScalarText = 96;

/// Every digit, with exactly `scale` (0 to 38) of them after the point.
char* writeDecimal(char* out, __int128 unscaled, int scale);
/// The shortest text that reads back as the same value; or `NaN`, `Infinity`, `-Infinity`.
char* writeFloat(char* out, float value);
char* writeFloat(char* out, double value);

// Times are ISO 8601, counted from 1970 in units of which `perSecond` make a second. A fraction has no
// trailing zeros. The extreme values are `infinity` and `-infinity`.
char* writeDate(char* out, std::int32_t days);
char* writeTimeOfDay(char* out, std::int64_t units, std::int64_t perSecond);
char* writeTimestamp(char* out, std::int64_t units, std::int64_t perSecond, bool isUtc);
/// An ISO 8601 duration, such as `P1M2DT3.5S`.
char* writeInterval(char* out, std::int32_t months, std::int32_t days, std::int64_t units,
                    std::int64_t perSecond);

} // namespace penstock
