#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Text helpers. None depends on the locale: case and digits are ASCII's.
namespace penstock {

constexpr bool isDigit(char c) {
    return c >= '0' && c <= '9';
}

constexpr bool isLetter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/// A letter, a digit, `_`, or any byte of a character beyond ASCII.
constexpr bool isWordByte(char c) {
    return isLetter(c) || isDigit(c) || c == '_' || static_cast<unsigned char>(c) >= 0x80;
}

std::string toLower(std::string_view text);
std::string toUpper(std::string_view text);
bool equalsIgnoringCase(std::string_view a, std::string_view b);
std::string_view trimmed(std::string_view text);
std::string_view withoutByteOrderMark(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(std::span<const std::string> parts, std::string_view separator);
std::string replaceAll(std::string_view text, std::string_view from, std::string_view to);

/// A map's keys, as `suggestion` takes them.
template <typename Map>
std::vector<std::string> keysOf(const Map& map) {
    std::vector<std::string> keys;
    keys.reserve(map.size());
    for (const auto& entry : map) {
        keys.emplace_back(entry.first);
    }
    return keys;
}

/// The whole text as a number, or nothing.
template <typename Number = std::int64_t>
std::optional<Number> parseNumber(std::string_view text) {
    Number value{};
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

/// Whether it is a finite number as SQL writes one: `-12`, `0.5`, `1e6`.
bool isDecimalNumber(std::string_view text);

/// `1234567` as `1,234,567`.
std::string grouped(std::int64_t number);
/// `1 row`, `1,200 rows`.
std::string counted(std::int64_t number, std::string_view noun);
/// With U+FFFD in place of bytes that are not UTF-8.
std::string validUtf8(std::string_view bytes);
/// Control characters as escapes, so that the text is one line and cannot steer a terminal.
std::string printable(std::string_view text);
/// At most `bytes` of it, ending at a whole character, and then `…` if that is not all.
std::string shortened(std::string_view text, std::size_t bytes);
/// The last lines that are not blank within the last `bytes`, each valid UTF-8 and printable.
std::string lastLines(std::string_view text, std::size_t lines, std::size_t bytes);
/// A user's value for a message: printable, in double quotes, and cut if it is long.
std::string excerpt(std::string_view text);
/// The tail of a message about an unknown name: `; did you mean "x"?`, a short list of the choices, or
/// nothing.
std::string suggestion(std::string_view unknown, std::span<const std::string> choices);

} // namespace penstock
