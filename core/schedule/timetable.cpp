#include "core/schedule/timetable.h"

#include "core/model/text.h"

namespace penstock {
namespace {

using namespace std::chrono_literals;

// Intervals count from one midnight, so that restarts do not move them. It is a Monday's, for `every 7d`.
Instant nextMultiple(Duration interval, Instant after, const TimeZone& zone) {
    const Date origin(2001, 1, 1);
    const auto stepsUpTo = [](std::int64_t distance, std::int64_t step) {
        return (distance - (distance % step + step) % step) / step;
    };
    if (interval % 24h == 0ms) {
        const auto days = interval / 24h;
        return startOfDay(origin + (stepsUpTo(dateAt(after, zone) - origin, days) + 1) * days, zone);
    }
    const Instant midnight = startOfDay(origin, zone);
    return midnight + (stepsUpTo((after - midnight).count(), interval.count()) + 1) * interval;
}

} // namespace

Result<Timetable::Rule> Timetable::parseRule(std::string_view text) {
    constexpr std::string_view every = "every ";
    if (!toLower(text).starts_with(every)) {
        return TRY(Cron::parse(text));
    }
    const Duration interval = TRY(parseDuration(trimmed(text.substr(every.size()))));
    return interval < 100ms ? invalid("the shortest interval is 100ms") : Result<Rule>(interval);
}

std::optional<Instant> Timetable::next(Instant after) const {
    after = start ? std::max(after, startOfDay(*start, zone) - 1ms) : after;
    // A rule may name only days that its calendar never works.
    constexpr int mostDaysOff = 4000;
    for (int daysOff = 0; daysOff < mostDaysOff; ++daysOff) {
        const auto* cron = std::get_if<Cron>(&rule);
        const auto slot =
            cron != nullptr ? cron->next(after, zone) : nextMultiple(std::get<Duration>(rule), after, zone);
        if (!slot || (end && dateAt(*slot, zone) > *end)) {
            break;
        }
        if (!calendar || calendar->isWorkday(dateAt(*slot, zone))) {
            return slot;
        }
        after = std::max(*slot, startOfDay(dateAt(*slot, zone) + 1, zone) - 1ms);
    }
    return std::nullopt;
}

std::optional<Instant> Timetable::last(Instant after, Instant until) const {
    std::optional<Instant> found;
    for (Instant low = after, high = until; low < high;) {
        const Instant middle = low + (high - low) / 2;
        if (const auto slot = next(middle); slot && *slot <= until) {
            found = low = *slot;
        } else {
            high = middle;
        }
    }
    return found;
}

} // namespace penstock
