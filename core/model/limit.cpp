#include "core/model/limit.h"

#include "core/model/text.h"

#include <QLocale>

#include <map>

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

Result<std::int64_t> parseSize(std::string_view text) {
    static const std::map<std::string, double> units{{"b", 1},        {"kb", 1e3},     {"mb", 1e6},
                                                     {"gb", 1e9},     {"tb", 1e12},    {"kib", 0x1p10},
                                                     {"mib", 0x1p20}, {"gib", 0x1p30}, {"tib", 0x1p40}};
    const auto digits = std::min(text.find_first_not_of("0123456789."), text.size());
    const auto number = parseNumber<double>(text.substr(0, digits));
    const auto unit = units.find(toLower(trimmed(text.substr(digits))));
    if (!number || unit == units.end() || *number * unit->second > 0x1p62) {
        return invalid("{} is not a size, like 500MB or 10GiB", excerpt(text));
    }
    return static_cast<std::int64_t>(*number * unit->second);
}

std::string formatSize(std::int64_t bytes) {
    return QLocale::c().formattedDataSize(bytes, 1).toStdString();
}

} // namespace penstock
