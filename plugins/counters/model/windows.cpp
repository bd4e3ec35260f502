#include "plugins/counters/model/windows.h"

namespace penstock::counters {

std::optional<Instant> instantIn(const TimeText& time, const TimeZone& zone) {
    if (time.order != TimeText::Order::Plain) {
        return std::nullopt;
    }
    const cctz::civil_second civil = time.civil(DateOrder::Unstated);
    const Instant second =
        time.offsetMinutes
            ? Instant(std::chrono::seconds(civil - cctz::civil_second() - *time.offsetMinutes * 60))
            : cctz::convert(civil, zone);
    return second + Duration(time.nanosecond / 1'000'000);
}

WindowClock::Starts WindowClock::startsAt(Minute minute) const {
    const cctz::civil_second local = cctz::convert(instantOf(minute), m_zone);
    return {minute, minute - local.minute(), minuteOf(startOfDay(Date(local), m_zone))};
}

} // namespace penstock::counters
