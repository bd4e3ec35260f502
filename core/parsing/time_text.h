#pragma once

#include <cctz/civil_time.h>

#include <optional>
#include <string>
#include <string_view>

namespace penstock {

enum class DateOrder { Unstated, DayFirst, MonthFirst };

/// A date as it is written, with its time of day and offset if it has them: `2024-01-31T10:30:00Z`,
/// `2024/1/31 10:30`, `31.01.2024`, `1/31/2024 6:05 PM`.
struct TimeText {
    /// What the text says about which number is the day.
    enum class Order { Plain, DayFirst, MonthFirst, Either };

    Order order = Order::Plain;
    int year = 0;
    int month = 0; ///< With `Either`, the first of the two numbers.
    int day = 0;
    int hour = 0;
    int minute = 0;
    int second = 0;
    int nanosecond = 0;
    bool hasTime = false;
    std::optional<int> offsetMinutes;
    bool isIso = true; ///< In the form that every SQL cast takes.

    /// The whole of `text` as a day and time that exist, or nothing.
    static std::optional<TimeText> scan(std::string_view text);

    cctz::civil_second civil(DateOrder dates) const;
    /// In ISO 8601.
    std::string plain(DateOrder dates) const;
};

} // namespace penstock
