#pragma once

#include "core/schedule/calendar.h"
#include "core/schedule/cron.h"

#include <memory>
#include <variant>

namespace penstock {

/// The instants at which a pipeline is due, which are its slots.
struct Timetable {
    using Rule = std::variant<Cron, Duration>;

    Rule rule;
    TimeZone zone{};
    // These three judge a slot by the day that it falls on.
    std::optional<Date> start{};
    std::optional<Date> end{};
    std::shared_ptr<const Calendar> calendar{};

    /// A cron expression, or `every DURATION`.
    static Result<Rule> parseRule(std::string_view text);

    /// The first slot after `after`, if there is one.
    std::optional<Instant> next(Instant after) const;
    /// The last slot that is after `after` and not after `until`, found without visiting them all.
    std::optional<Instant> last(Instant after, Instant until) const;
};

} // namespace penstock
