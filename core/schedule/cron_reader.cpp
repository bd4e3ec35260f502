#include "core/model/text.h"
#include "core/schedule/cron.h"

#include <algorithm>
#include <map>

namespace penstock {
namespace {

struct Field {
    std::string_view name;
    int first;
    int last;
    std::string_view words{}; ///< Names for the values from `first` on.
};

constexpr std::string_view weekdayNames = "SUN MON TUE WED THU FRI SAT";
constexpr Field secondField{"second", 0, 59};
constexpr Field minuteField{"minute", 0, 59};
constexpr Field hourField{"hour", 0, 23};
constexpr Field dayField{"day of the month", 1, 31};
constexpr Field monthField{"month", 1, 12, "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC"};
constexpr Field debianWeekdayField{"day of the week", 0, 7, weekdayNames};
constexpr Field quartzWeekdayField{"day of the week", 1, 7, weekdayNames};
constexpr Field yearField{"year", 1970, 2199};

Result<int> readValue(std::string_view text, const Field& field) {
    const auto words = split(field.words, ' ');
    if (const auto word = std::ranges::find(words, text); word != words.end() && !text.empty()) {
        return field.first + static_cast<int>(word - words.begin());
    }
    const auto number = parseNumber<int>(text);
    if (!number || *number < field.first || *number > field.last) {
        return invalid("the {} is from {} to {}, not {}", field.name, field.first, field.last, excerpt(text));
    }
    return *number;
}

std::string withoutMacro(std::string_view text) {
    static const std::map<std::string, std::string> macros{
        {"@YEARLY", "0 0 1 1 *"}, {"@ANNUALLY", "0 0 1 1 *"}, {"@MONTHLY", "0 0 1 * *"},
        {"@WEEKLY", "0 0 * * 0"}, {"@DAILY", "0 0 * * *"},    {"@MIDNIGHT", "0 0 * * *"},
        {"@HOURLY", "0 * * * *"}};
    const std::string upper = toUpper(trimmed(text));
    return macros.contains(upper) ? macros.at(upper) : replaceAll(upper, "\t", " ");
}

} // namespace

class CronReader {
public:
    Result<Cron> read(std::string_view text) {
        const std::string plain = withoutMacro(text);
        auto all = split(plain, ' ');
        std::erase(all, "");
        if (all.size() < 5 || all.size() > 7) {
            return invalid(
                R"({} is not a schedule; write one like "0 6 * * *", "0 0 6 ? * MON-FRI" or "every 30s")",
                excerpt(text));
        }
        m_isQuartz = all.size() > 5;
        const auto fields = std::span(all).subspan(m_isQuartz ? 1 : 0);
        const auto days = fields[2];
        const auto weekdays = fields[4];
        if (m_isQuartz && (days == "?") == (weekdays == "?")) {
            return invalid("with six or seven fields this is Quartz syntax, which has seconds first and ? in "
                           "exactly one of the two day fields");
        }
        if (m_isQuartz) {
            m_cron.m_seconds = TRY(readBits(all[0], secondField));
        }
        m_cron.m_minutes = TRY(readBits(fields[0], minuteField));
        m_cron.m_hours = TRY(readBits(fields[1], hourField));
        m_cron.m_months = TRY(readBits(fields[3], monthField));
        for (const auto item : split(m_isQuartz && days == "?" ? "*" : days, ',')) {
            TRY(readDay(item));
        }
        for (const auto item : split(m_isQuartz && weekdays == "?" ? "*" : weekdays, ',')) {
            TRY(readWeekday(item));
        }
        if (fields.size() == 6 && fields[5] != "*") {
            m_cron.m_years = TRY(readList(fields[5], yearField));
        }
        m_cron.m_followsWallClock = fields[0].starts_with('*') || fields[1].starts_with('*');
        m_cron.m_takesEitherDay = !m_isQuartz && !days.starts_with('*') && !weekdays.starts_with('*');
        if (!m_isQuartz && !m_cron.firstFrom(cctz::civil_second(2000))) {
            return invalid("{} names a day that never comes", excerpt(text));
        }
        return m_cron;
    }

private:
    Result<void> readDay(std::string_view item) {
        const bool isNearestWeekday = item.ends_with('W');
        const auto day = item.substr(0, item.size() - (isNearestWeekday ? 1 : 0));
        if (day == "L" || day.starts_with("L-")) {
            const int before =
                day == "L" ? 0 : TRY(readValue(day.substr(2), {"offset from the last day", 0, 30}));
            m_cron.m_specialDays.push_back({-before, isNearestWeekday});
        } else if (isNearestWeekday) {
            m_cron.m_specialDays.push_back({TRY(readValue(day, dayField)), true});
        } else {
            m_cron.m_days |= TRY(readBits(item, dayField));
        }
        return {};
    }

    Result<void> readWeekday(std::string_view item) {
        const Field& field = m_isQuartz ? quartzWeekdayField : debianWeekdayField;
        const auto fromSunday = [&](int value) { return (value - field.first) % 7; };
        if (const auto hash = item.find('#'); hash != std::string_view::npos) {
            const int weekday = fromSunday(TRY(readValue(item.substr(0, hash), field)));
            m_cron.m_nthWeekdays.push_back(
                {weekday, TRY(readValue(item.substr(hash + 1), {"number after #", 1, 5}))});
        } else if (item.size() > 1 && item.ends_with('L')) {
            m_cron.m_nthWeekdays.push_back(
                {fromSunday(TRY(readValue(item.substr(0, item.size() - 1), field))), 0});
        } else {
            // To Quartz a lone L is Saturday. To Debian a range may end on Sunday, which is also 7.
            std::string range(m_isQuartz && item == "L" ? "SAT" : item);
            range = m_isQuartz || range.starts_with("SUN") ? range : replaceAll(range, "-SUN", "-7");
            for (const int value : TRY(readList(range, field))) {
                m_cron.m_weekdays.set(fromSunday(value));
            }
        }
        return {};
    }

    Result<Cron::Values> readBits(std::string_view text, const Field& field) const {
        Cron::Values bits;
        for (const int value : TRY(readList(text, field))) {
            bits.set(value);
        }
        return bits;
    }

    Result<std::set<int>> readList(std::string_view text, const Field& field) const {
        const int size = field.last - field.first + 1;
        std::set<int> values;
        for (const auto item : split(text, ',')) {
            const auto slash = item.find('/');
            const bool hasStep = slash != std::string_view::npos;
            const int step =
                hasStep ? TRY(readValue(item.substr(slash + 1), {"step", 1, m_isQuartz ? field.last : 1000}))
                        : 1;
            const auto range = item.substr(0, slash);
            const auto dash = range.find('-');
            const int first = range == "*" ? field.first : TRY(readValue(range.substr(0, dash), field));
            int last = range == "*" || hasStep ? field.last : first;
            if (dash != std::string_view::npos) {
                last = TRY(readValue(range.substr(dash + 1), field));
            }
            if (last < first && (!m_isQuartz || field.name == yearField.name)) {
                return invalid("the range {} runs backwards", excerpt(range));
            }
            for (int value = first; value <= (last < first ? last + size : last); value += step) {
                values.insert(field.first + (value - field.first) % size);
            }
        }
        return values;
    }

    Cron m_cron;
    bool m_isQuartz = false;
};

Result<Cron> Cron::parse(std::string_view text) {
    return CronReader().read(text);
}

} // namespace penstock
