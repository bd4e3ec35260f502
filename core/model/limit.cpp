#include "core/model/limit.h"

#include "core/model/text.h"

namespace penstock {

Result<Limit> Limit::parse(std::string_view text, bool mayPassWhole) {
    Limit limit;
    limit.m_text = text;
    std::string digits(text);
    if (text.ends_with('%')) {
        constexpr std::size_t mostDecimals = 15;
        digits = trimmed(text.substr(0, text.size() - 1));
        limit.m_denominator = 100;
        if (const auto point = digits.find('.');
            point < digits.size() && digits.size() - point <= mostDecimals) {
            digits.erase(point, 1);
            for (auto i = point; i < digits.size(); ++i) {
                limit.m_denominator *= 10;
            }
        }
    }
    const auto numerator = parseNumber(digits);
    if (!numerator || *numerator < 0) {
        return invalid("{} is not a limit; write a count like 100 or a share like 1%", excerpt(text));
    }
    if (limit.isShare() && !mayPassWhole && *numerator > limit.m_denominator) {
        return invalid("{} is more than 100%", excerpt(text));
    }
    limit.m_numerator = *numerator;
    return limit;
}

std::strong_ordering Limit::compare(std::int64_t part, std::int64_t whole) const {
    if (m_denominator == 0) {
        return part <=> m_numerator;
    }
    return __int128{part} * m_denominator <=> __int128{whole} * m_numerator;
}

std::string formatShare(std::int64_t part, std::int64_t whole) {
    const double percent = 100.0 * static_cast<double>(part) / static_cast<double>(whole);
    std::string text;
    for (int decimals = 2; decimals <= 17; ++decimals) {
        text = fmt::format("{:.{}f}", percent, decimals);
        text.erase(text.find_last_not_of('0') + 1);
        if (text.ends_with('.')) {
            text.pop_back();
        }
        if ((text == "0") == (part == 0) && (text == "100") == (part == whole)) {
            break;
        }
    }
    return text + "%";
}

} // namespace penstock
