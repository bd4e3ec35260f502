#include "quality/reconciling/comparable_text.h"

#include "core/model/text.h"

#include <functional>

namespace penstock {
namespace {

bool isNumeric(const Column& column) {
    return column.codec.isNumber() || column.format == "b";
}

bool isDayOrTime(const Column& column) {
    return column.format == "tdD" || column.format.starts_with("ts");
}

bool isInstant(const Column& column) {
    return column.format.starts_with("ts") && !column.format.ends_with(':');
}

// Its digits without the zeros around them, and a power of ten.
std::string numberText(std::string_view text) {
    text = text == "true" ? "1" : text == "false" ? "0" : text;
    if (!isDecimalNumber(text)) {
        return std::string(text);
    }
    const std::string_view mantissa = text.substr(0, text.find_first_of("eE"));
    int power = mantissa == text
                    ? 0
                    : parseNumber<int>(replaceAll(text.substr(mantissa.size() + 1), "+", "")).value_or(0);
    if (const auto point = mantissa.find('.'); point != std::string_view::npos) {
        power -= static_cast<int>(mantissa.size() - point - 1);
    }
    std::string digits(mantissa);
    std::erase_if(digits, std::not_fn(isDigit));
    const auto first = digits.find_first_not_of('0');
    if (first == std::string::npos) {
        return "0";
    }
    const auto end = digits.find_last_not_of('0') + 1;
    return fmt::format("{}{}e{}", text.starts_with('-') ? "-" : "", digits.substr(first, end - first),
                       power + static_cast<int>(digits.size() - end));
}

std::string localText(const std::string& text, const TimeZone& zone) {
    constexpr const char* clock = "%Y-%m-%dT%H:%M:%S";
    const auto fractionAt = text.find_first_of(".Z");
    std::chrono::sys_seconds instant;
    if (text.ends_with('Z') &&
        cctz::parse(clock, text.substr(0, fractionAt), cctz::utc_time_zone(), &instant)) {
        return cctz::format(clock, instant, zone) + text.substr(fractionAt, text.size() - 1 - fractionAt);
    }
    return parseDate(text) ? text + "T00:00:00" : text;
}

} // namespace

ComparableText::ComparableText(const Column& one, const Column& other, const TimeZone& zone) : m_zone(zone) {
    if (isNumeric(one) && isNumeric(other) &&
        (one.format != other.format || one.format == numberTextFormat)) {
        m_form = Form::Number;
    } else if (isDayOrTime(one) && isDayOrTime(other) && one.format != other.format &&
               !(isInstant(one) && isInstant(other))) {
        m_form = Form::Time;
    }
}

void ComparableText::apply(std::string& text) const {
    if (m_form != Form::AsItIs) {
        text = m_form == Form::Number ? numberText(text) : localText(text, m_zone);
    }
}

} // namespace penstock
