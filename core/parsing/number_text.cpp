#include "core/parsing/number_text.h"

#include "core/model/text.h"

#include <algorithm>
#include <array>
#include <limits>

namespace penstock {
namespace {

std::string_view takeDigits(std::string_view& text) {
    std::size_t count = 0;
    while (count < text.size() && isDigit(text[count])) {
        ++count;
    }
    const std::string_view digits(text.data(), count);
    text.remove_prefix(count);
    return digits;
}

bool take(std::string_view& text, char c) {
    const bool isThere = !text.empty() && text.front() == c;
    text.remove_prefix(isThere ? 1 : 0);
    return isThere;
}

// The value is 0.DIGITS times ten to the `point`. Zero has no digits.
struct Significand {
    std::string digits;
    int point = 0;

    explicit Significand(const NumberText& number) : digits(number.whole) {
        digits += number.fraction;
        digits.erase(digits.find_last_not_of('0') + 1);
        if (!digits.empty()) {
            const auto zeros = digits.find_first_not_of('0');
            digits.erase(0, zeros);
            point = static_cast<int>(number.whole.size()) - static_cast<int>(zeros) + number.exponent;
        }
    }

    bool operator==(const Significand&) const = default;
};

template <typename Float>
bool isSurelyExact(const NumberText& number) {
    return !number.hasExponent &&
           number.whole.size() + number.fraction.size() <= std::numeric_limits<Float>::digits10;
}

template <typename Float, typename... Precision>
bool printsBack(const Significand& wanted, Precision... precision) {
    const auto value = parseNumber<Float>("0." + wanted.digits + "e" + std::to_string(wanted.point));
    if (!value) {
        return false;
    }
    std::array<char, 128> text{};
    const auto [end, error] =
        std::to_chars(text.begin(), text.end(), *value, std::chars_format::scientific, precision...);
    const auto printed = error == std::errc() ? NumberText::scan({text.begin(), end}) : std::nullopt;
    return printed && Significand(*printed) == wanted;
}

} // namespace

std::optional<NumberText> NumberText::scan(std::string_view text) {
    NumberText number;
    number.isNegative = take(text, '-');
    number.isPadded = !number.isNegative && take(text, '+');
    number.whole = takeDigits(text);
    if (take(text, '.')) {
        number.fraction = takeDigits(text);
        if (number.fraction.empty()) {
            return std::nullopt;
        }
    } else if (number.whole.empty()) {
        return std::nullopt;
    }
    if (number.whole.starts_with('0')) {
        number.isPadded |= number.whole.size() > 1;
        number.whole.remove_prefix(std::min(number.whole.find_first_not_of('0'), number.whole.size()));
    }
    if (take(text, 'e') || take(text, 'E')) {
        const bool isSmall = take(text, '-');
        number.hasExponent = true;
        number.hasSignedExponent = isSmall || take(text, '+');
        const auto size = parseNumber<std::int16_t>(takeDigits(text));
        if (!size) {
            return std::nullopt;
        }
        number.exponent = isSmall ? -*size : *size;
    }
    return text.empty() ? std::optional(number) : std::nullopt;
}

int NumberText::wholeDigits() const {
    return hasExponent ? std::max(0, Significand(*this).point) : static_cast<int>(whole.size());
}

int NumberText::writtenScale() const {
    return std::max(0, static_cast<int>(fraction.size()) - exponent);
}

int NumberText::neededScale() const {
    if (!hasExponent) {
        return static_cast<int>(fraction.find_last_not_of('0') + 1);
    }
    const Significand value(*this);
    return std::max(0, static_cast<int>(value.digits.size()) - value.point);
}

bool NumberText::fitsInteger(int bits) const {
    const int digits = wholeDigits();
    if (neededScale() > 0 || digits > 19) {
        return false;
    }
    // Three digits take a little under ten bits.
    if (digits * 10 <= (bits - 1) * 3) {
        return true;
    }
    const auto value = parseNumber(plain());
    return value && (*value >> (bits - 1) == 0 || *value >> (bits - 1) == -1);
}

bool NumberText::isShortestDouble() const {
    if (isSurelyExact<double>(*this)) {
        return true;
    }
    const Significand value(*this);
    return value.digits.size() <= std::numeric_limits<double>::max_digits10 && printsBack<double>(value);
}

template <typename Float>
bool NumberText::survivesAs() const {
    if (isSurelyExact<Float>(*this)) {
        return true;
    }
    const Significand value(*this);
    return printsBack<Float>(value) || printsBack<Float>(value, static_cast<int>(value.digits.size()) - 1);
}

template bool NumberText::survivesAs<float>() const;
template bool NumberText::survivesAs<double>() const;

std::string NumberText::plain() const {
    Significand value(*this);
    std::string& text = value.digits;
    if (text.empty()) {
        return "0";
    }
    if (value.point <= 0) {
        text.insert(0, "0." + std::string(-value.point, '0'));
    } else if (static_cast<std::size_t>(value.point) < text.size()) {
        text.insert(value.point, 1, '.');
    } else {
        text.resize(value.point, '0');
    }
    return isNegative ? '-' + text : text;
}

bool isNonFinite(std::string_view text) {
    const bool isSigned = take(text, '-');
    return (!isSigned && equalsIgnoringCase(text, "nan")) || equalsIgnoringCase(text, "inf") ||
           equalsIgnoringCase(text, "infinity");
}

std::optional<std::string> withPlainMarks(std::string_view text, DecimalMark mark) {
    const bool isComma = mark == DecimalMark::Comma;
    const std::array<std::string_view, 5> separators{isComma ? "." : ",", " ", "'", "\u00a0", "\u202f"};
    std::string plain(text.substr(0, text.starts_with('-') || text.starts_with('+') ? 1 : 0));
    text.remove_prefix(plain.size());
    const std::string_view leading = takeDigits(text);
    plain += leading;
    const auto* separator = std::ranges::find_if(separators, [&](auto s) { return text.starts_with(s); });
    while (separator != separators.end() && text.starts_with(*separator)) {
        text.remove_prefix(separator->size());
        const std::string_view group = takeDigits(text);
        if (group.size() != 3 || leading.empty() || leading.size() > 3 || leading.front() == '0') {
            return std::nullopt;
        }
        plain += group;
    }
    if (take(text, isComma ? ',' : '.')) {
        plain += '.';
    }
    return text.find_first_of(".,") == std::string_view::npos ? std::optional(plain.append(text))
                                                              : std::nullopt;
}

} // namespace penstock
