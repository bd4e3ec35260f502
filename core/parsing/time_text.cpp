#include "core/parsing/time_text.h"

#include "core/model/text.h"

#include <fmt/format.h>

#include <array>

namespace penstock {
namespace {

class TimeCursor {
public:
    explicit TimeCursor(std::string_view text) : m_rest(text) {}

    bool atEnd() const { return m_rest.empty(); }
    char peek() const { return atEnd() ? '\0' : m_rest.front(); }

    bool take(std::string_view word) {
        const bool isThere = m_rest.starts_with(word);
        m_rest.remove_prefix(isThere ? word.size() : 0);
        return isThere;
    }

    bool take(char c) {
        const bool isThere = peek() == c;
        m_rest.remove_prefix(isThere ? 1 : 0);
        return isThere;
    }

    /// Reads up to `most` digits, and says how many there were.
    int takeNumber(int& number, int most) {
        int count = 0;
        for (number = 0; count < most && isDigit(peek()); ++count) {
            number = number * 10 + (peek() - '0');
            m_rest.remove_prefix(1);
        }
        return count;
    }

private:
    std::string_view m_rest;
};

bool dayExists(int year, int month, int day) {
    constexpr std::array days{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    if (year < 1 || month < 1 || month > 12 || day < 1) {
        return false;
    }
    const bool isLeapDay = month == 2 && day == 29 && year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return day <= days[month - 1] || isLeapDay;
}

bool scanDate(TimeCursor& cursor, TimeText& time) {
    int first = 0;
    int second = 0;
    int third = 0;
    const int firstSize = cursor.takeNumber(first, 4);
    const char separator = cursor.peek();
    // 2024.01.31 is as likely a version.
    if ((separator != '-' && separator != '/' && (separator != '.' || firstSize > 2)) || firstSize == 3) {
        return false;
    }
    cursor.take(separator);
    const int secondSize = cursor.takeNumber(second, 2);
    const int thirdSize = cursor.take(separator) ? cursor.takeNumber(third, firstSize == 4 ? 2 : 4) : 0;
    time.isIso = firstSize == 4 && secondSize == 2 && thirdSize == 2 && separator == '-';
    if (firstSize == 4) {
        std::tie(time.year, time.month, time.day) = std::tuple(first, second, third);
    } else if (thirdSize != 4) {
        return false;
    } else if (first > 12) {
        std::tie(time.day, time.month, time.year) = std::tuple(first, second, third);
        time.order = TimeText::Order::DayFirst;
    } else {
        std::tie(time.month, time.day, time.year) = std::tuple(first, second, third);
        if (first != second) {
            time.order = second > 12 ? TimeText::Order::MonthFirst : TimeText::Order::Either;
        }
    }
    return dayExists(time.year, time.month, time.day);
}

bool scanClock(TimeCursor& cursor, TimeText& time) {
    const int hourSize = cursor.takeNumber(time.hour, 2);
    if (hourSize == 0 || !cursor.take(':') || cursor.takeNumber(time.minute, 2) != 2) {
        return false;
    }
    const bool hasSeconds = cursor.take(':');
    if (hasSeconds && cursor.takeNumber(time.second, 2) != 2) {
        return false;
    }
    if (hasSeconds && cursor.take('.')) {
        const int size = cursor.takeNumber(time.nanosecond, 9);
        if (size == 0) {
            return false;
        }
        for (int i = size; i < 9; ++i) {
            time.nanosecond *= 10;
        }
    }
    time.isIso &= hourSize == 2 && hasSeconds;
    if (cursor.peek() == ' ') {
        time.isIso = false;
        const bool isAfternoon = cursor.take(" PM") || cursor.take(" pm");
        if (isAfternoon || cursor.take(" AM") || cursor.take(" am")) {
            if (time.hour < 1 || time.hour > 12) {
                return false;
            }
            time.hour = time.hour % 12 + (isAfternoon ? 12 : 0);
        }
    }
    return time.hour < 24 && time.minute < 60 && time.second < 60;
}

bool scanOffset(TimeCursor& cursor, TimeText& time) {
    if (cursor.take('Z') || cursor.take(" UTC")) {
        time.offsetMinutes = 0;
        return true;
    }
    cursor.take(' ');
    const bool isWest = cursor.take('-');
    int hours = 0;
    int minutes = 0;
    if ((!isWest && !cursor.take('+')) || cursor.takeNumber(hours, 2) != 2) {
        return false;
    }
    if ((cursor.take(':') || !cursor.atEnd()) && cursor.takeNumber(minutes, 2) != 2) {
        return false;
    }
    time.offsetMinutes = (hours * 60 + minutes) * (isWest ? -1 : 1);
    return hours < 16 && minutes < 60;
}

} // namespace

std::optional<TimeText> TimeText::scan(std::string_view text) {
    TimeCursor cursor(text);
    TimeText time;
    if (!scanDate(cursor, time)) {
        return std::nullopt;
    }
    time.hasTime = cursor.take('T') || cursor.take(' ');
    if (time.hasTime && (!scanClock(cursor, time) || (!cursor.atEnd() && !scanOffset(cursor, time)))) {
        return std::nullopt;
    }
    return cursor.atEnd() ? std::optional(time) : std::nullopt;
}

cctz::civil_second TimeText::civil(DateOrder dates) const {
    const bool isSwapped = order == Order::Either && dates == DateOrder::DayFirst;
    return cctz::civil_second(year, isSwapped ? day : month, isSwapped ? month : day, hour, minute, second);
}

std::string TimeText::plain(DateOrder dates) const {
    const cctz::civil_second date = civil(dates);
    std::string text = fmt::format("{:04}-{:02}-{:02}", year, date.month(), date.day());
    if (hasTime) {
        text += fmt::format("T{:02}:{:02}:{:02}.{:09}", hour, minute, second, nanosecond);
    }
    if (offsetMinutes) {
        const int size = std::abs(*offsetMinutes);
        text += fmt::format("{}{:02}:{:02}", *offsetMinutes < 0 ? '-' : '+', size / 60, size % 60);
    }
    return text;
}

} // namespace penstock
