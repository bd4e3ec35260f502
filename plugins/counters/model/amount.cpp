#include "plugins/counters/model/amount.h"

#include "core/parsing/number_text.h"

#include <fmt/format.h>

#include <charconv>
#include <cstdint>

namespace penstock::counters {

std::optional<Amount> parseScaled(std::string_view text, int scale, Rounding rounding) {
    const auto number = NumberText::scan(text);
    if (!number || number->wholeDigits() > mostWholeDigits) {
        return std::nullopt;
    }
    // How many of the written digits stand before the point, once it has moved.
    std::ptrdiff_t left = std::ssize(number->whole) + number->exponent + scale;
    Amount value = 0;
    for (const std::string_view digits : {number->whole, number->fraction}) {
        for (const char digit : digits) {
            if (left > 0) {
                value = value * 10 + (digit - '0');
            } else if (left == 0 && rounding == Rounding::Nearest && digit >= '5') {
                ++value;
            }
            --left;
        }
    }
    for (; left > 0 && value != 0; --left) {
        value *= 10;
    }
    return number->isNegative ? -value : value;
}

std::string sumText(Amount sum) {
    std::string text = fmt::format("{:0{}}", sum < 0 ? -sum : sum, sumScale + 1);
    text.insert(text.size() - sumScale, ".");
    text.erase(text.find_last_not_of('0') + 1);
    if (text.ends_with('.')) {
        text.pop_back();
    }
    return sum < 0 ? "-" + text : text;
}

void appendInteger(TextBuffer& out, Amount value) {
    constexpr std::size_t longest = 40;
    char* const start = out.room(longest);
    // Division in 128 bits is several times slower.
    const auto narrow = static_cast<std::int64_t>(value);
    out.commit(narrow == value ? std::to_chars(start, start + longest, narrow).ptr
                               : fmt::format_to(start, "{}", value));
}

} // namespace penstock::counters
