#include "core/schedule/due_time.h"

#include "core/model/text.h"

namespace penstock {

Result<DueTime> DueTime::parse(std::string_view text) {
    const auto parts = split(text, ':');
    if (const auto length = parseDuration(text); length && *length > Duration()) {
        return DueTime(*length, false);
    }
    if (parts.size() == 2 && parts[1].size() == 2) {
        const auto hour = parseNumber<unsigned>(parts[0]).value_or(24);
        const auto minute = parseNumber<unsigned>(parts[1]).value_or(60);
        if (hour < 24 && minute < 60) {
            return DueTime(std::chrono::minutes(hour * 60 + minute), true);
        }
    }
    return invalid("{} is neither a time after the slot, like 2h, nor a time of day, like \"08:00\"",
                   excerpt(text));
}

Instant DueTime::forSlot(Instant slot, const TimeZone& zone) const {
    if (!m_isTimeOfDay) {
        return slot + m_length;
    }
    const auto on = [&](Date day) -> Instant {
        return cctz::convert(cctz::civil_second(day) + m_length / std::chrono::seconds(1), zone);
    };
    const Date day = dateAt(slot, zone);
    return on(day) > slot ? on(day) : on(day + 1);
}

} // namespace penstock
