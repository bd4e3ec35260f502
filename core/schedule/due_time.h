#pragma once

#include "core/model/time.h"

namespace penstock {

/// A `deadline`: a time after the slot, or a time of day.
class DueTime {
public:
    /// `2h` or `08:00`.
    static Result<DueTime> parse(std::string_view text);

    /// A time of day is the first one after the slot.
    Instant forSlot(Instant slot, const TimeZone& zone) const;

private:
    DueTime(Duration length, bool isTimeOfDay) : m_length(length), m_isTimeOfDay(isTimeOfDay) {}

    Duration m_length;
    bool m_isTimeOfDay;
};

} // namespace penstock
