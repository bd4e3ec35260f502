#pragma once

#include "core/model/time.h"

#include <optional>

namespace penstock {

constexpr std::int64_t microsPerSecond = 1'000'000;
constexpr std::int64_t microsPerDay = 86'400 * microsPerSecond;

/// A time as it was written.
struct WrittenTime {
    std::int64_t clock = 0;               ///< Microseconds since 1970 on its own clock.
    std::optional<std::int64_t> offset{}; ///< Of that clock from UTC, in microseconds.

    /// `YYYY-MM-DD[ HH:MM[:SS[.F]][Z|+HH[:MM[:SS]]]]`, with a space or `T`. Nothing for any other text, or a
    /// day that does not exist.
    static std::optional<WrittenTime> parse(std::string_view text);

    /// As UTC's clock shows it. Without an offset it is in `zone`.
    std::int64_t inUtc(const TimeZone& zone) const;
    std::int64_t inZone(const TimeZone& zone) const;
    /// Whether it has no offset, and the clocks of `zone` showed it twice.
    bool isAmbiguous(const TimeZone& zone) const;
};

} // namespace penstock
