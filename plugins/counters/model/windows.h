#pragma once

#include "core/model/time.h"
#include "core/parsing/time_text.h"

#include <array>

namespace penstock::counters {

enum class Window : std::uint8_t { Minute, Hour, Day };
constexpr auto namesOf(Window /*tag*/) {
    return std::to_array<std::string_view>({"minute", "hour", "day"});
}
constexpr std::array allWindows{Window::Minute, Window::Hour, Window::Day};

/// One bit for each kind of window.
using WindowSet = unsigned;
constexpr WindowSet only(Window window) {
    return 1U << std::to_underlying(window);
}

/// Minutes since 1970. A window is known by its first.
using Minute = std::int32_t;

constexpr Minute minuteOf(Instant instant) {
    return static_cast<Minute>(std::chrono::floor<std::chrono::minutes>(instant).time_since_epoch().count());
}
constexpr Instant instantOf(Minute minute) {
    return Instant(std::chrono::minutes(minute));
}

/// One without an offset is in `zone`. Nothing unless its year comes first.
std::optional<Instant> instantIn(const TimeText& time, const TimeZone& zone);

/// Where windows begin in a zone. An hour that the clocks repeat is two windows. For one thread at a time.
class WindowClock {
public:
    explicit WindowClock(TimeZone zone) : m_zone(zone) {}

    Minute startOf(Window window, Minute minute) {
        Starts& starts = m_recent[static_cast<std::size_t>(minute) % m_recent.size()];
        if (starts[0] != minute) [[unlikely]] {
            starts = startsAt(minute);
        }
        return starts[std::to_underlying(window)];
    }

private:
    using Starts = std::array<Minute, allWindows.size()>;

    Starts startsAt(Minute minute) const;

    TimeZone m_zone;
    std::array<Starts, 64> m_recent{};
};

} // namespace penstock::counters
