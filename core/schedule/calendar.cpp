#include "core/schedule/calendar.h"

#include "core/model/text.h"

#include <algorithm>

namespace penstock {
namespace {

std::vector<DateRange> rangesOf(const Setting& list) {
    std::vector<DateRange> ranges;
    for (const std::string& text : list.texts()) {
        if (const auto range = DateRange::parse(text)) {
            ranges.push_back(*range);
        }
    }
    return ranges;
}

} // namespace

Result<DateRange> DateRange::parse(std::string_view text) {
    const auto dots = text.find("..");
    const Date first = TRY(parseDate(trimmed(text.substr(0, dots))));
    const Date last = dots == std::string_view::npos ? first : TRY(parseDate(trimmed(text.substr(dots + 2))));
    return last < first ? invalid("{} ends before it starts", excerpt(text))
                        : Result<DateRange>(DateRange{first, last});
}

Calendar::Calendar(const Setting& file)
    : m_holidays(rangesOf(file["holidays"])), m_workdays(rangesOf(file["workdays"])) {
    constexpr std::array names{"mon", "tue", "wed", "thu", "fri", "sat", "sun"};
    const auto weekend =
        file.find("weekend") != nullptr ? file["weekend"].texts() : std::vector<std::string>{"sat", "sun"};
    for (std::size_t day = 0; day < names.size(); ++day) {
        m_weekend[day] = std::ranges::contains(weekend, names[day]);
    }
}

bool Calendar::isWorkday(Date date) const {
    const auto covers = [&](const DateRange& range) { return range.contains(date); };
    return std::ranges::any_of(m_workdays, covers) ||
           (!m_weekend[static_cast<std::size_t>(cctz::get_weekday(date))] &&
            std::ranges::none_of(m_holidays, covers));
}

} // namespace penstock
