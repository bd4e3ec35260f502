#include "core/model/text.h"

#include <QString>
#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace penstock {
namespace {

char lower(char c) {
    return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

char upper(char c) {
    return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
}

// Swapping two neighbours counts as one edit, since it is the commonest slip.
std::size_t editDistance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> older(b.size() + 1);
    std::vector<std::size_t> previous(b.size() + 1);
    std::vector<std::size_t> current(b.size() + 1);
    std::iota(previous.begin(), previous.end(), 0);
    for (std::size_t i = 1; i <= a.size(); ++i) {
        current[0] = i;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            const std::size_t change = lower(a[i - 1]) == lower(b[j - 1]) ? 0 : 1;
            current[j] = std::min({previous[j] + 1, current[j - 1] + 1, previous[j - 1] + change});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                current[j] = std::min(current[j], older[j - 2] + 1);
            }
        }
        older.swap(previous);
        previous.swap(current);
    }
    return previous[b.size()];
}

} // namespace

std::string toLower(std::string_view text) {
    std::string result(text);
    std::ranges::transform(result, result.begin(), lower);
    return result;
}

std::string toUpper(std::string_view text) {
    std::string result(text);
    std::ranges::transform(result, result.begin(), upper);
    return result;
}

bool equalsIgnoringCase(std::string_view a, std::string_view b) {
    return std::ranges::equal(a, b, {}, lower, lower);
}

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view space = " \t\r\n";
    const auto first = text.find_first_not_of(space);
    if (first == std::string_view::npos) {
        return {};
    }
    return text.substr(first, text.find_last_not_of(space) - first + 1);
}

std::string_view withoutByteOrderMark(std::string_view text) {
    constexpr std::string_view mark = "\xEF\xBB\xBF";
    return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (auto end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
        parts.push_back(text.substr(0, end));
        text.remove_prefix(end + 1);
    }
    parts.push_back(text);
    return parts;
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
    return fmt::to_string(fmt::join(parts, separator));
}

std::string replaceAll(std::string_view text, std::string_view from, std::string_view to) {
    std::string result;
    for (auto at = text.find(from); !from.empty() && at != std::string_view::npos; at = text.find(from)) {
        result.append(text.substr(0, at)).append(to);
        text.remove_prefix(at + from.size());
    }
    return result.append(text);
}

std::string grouped(std::int64_t number) {
    return fmt::format("{}{}", number < 0 ? "-" : "", fmt::group_digits(std::abs(number)));
}

std::string counted(std::int64_t number, std::string_view noun) {
    return fmt::format("{} {}{}", grouped(number), noun, number == 1 ? "" : "s");
}

std::string validUtf8(std::string_view bytes) {
    return QString::fromUtf8(bytes.data(), std::ssize(bytes)).toStdString();
}

std::string printable(std::string_view text) {
    std::string result;
    for (const char c : text) {
        if (c == '\n') {
            result += "\\n";
        } else if (c == '\t') {
            result += "\\t";
        } else if (static_cast<unsigned char>(c) < 0x20 || c == 0x7f) {
            result += fmt::format("\\x{:02x}", static_cast<int>(c));
        } else {
            result += c;
        }
    }
    return result;
}

std::string shortened(std::string_view text, std::size_t bytes) {
    std::size_t length = std::min(text.size(), bytes);
    while (length < text.size() && length > 0 && (text[length] & 0xc0) == 0x80) {
        --length;
    }
    return fmt::format("{}{}", text.substr(0, length), length < text.size() ? "…" : "");
}

std::string lastLines(std::string_view text, std::size_t lines, std::size_t bytes) {
    const std::string tail =
        replaceAll(validUtf8(text.substr(text.size() - std::min(text.size(), bytes))), "\r", "\n");
    std::vector<std::string> kept;
    for (const auto line : split(trimmed(tail), '\n')) {
        if (!trimmed(line).empty()) {
            kept.push_back(printable(line));
        }
    }
    return join(std::span(kept).last(std::min(lines, kept.size())), "\n");
}

std::string excerpt(std::string_view text) {
    return fmt::format("\"{}\"", printable(shortened(text, 80)));
}

bool isDecimalNumber(std::string_view text) {
    return text.find_first_not_of("0123456789.eE+-") == std::string_view::npos &&
           parseNumber<double>(text).has_value();
}

std::string suggestion(std::string_view unknown, std::span<const std::string> choices) {
    constexpr std::size_t longestCompared = 200;
    constexpr std::size_t mostListed = 24;
    const std::string* nearest = nullptr;
    std::size_t best = std::max<std::size_t>(1, (unknown.size() + 1) / 3) + 1;
    for (const auto& choice : choices) {
        // A plural in -ies is as near as one in -s.
        const auto distance =
            std::min(editDistance(unknown.substr(0, longestCompared), choice),
                     editDistance(unknown.substr(0, longestCompared), replaceAll(choice, "ies", "ys")));
        if (distance < best) {
            best = distance;
            nearest = &choice;
        }
    }
    if (nearest != nullptr) {
        return fmt::format("; did you mean {}?", excerpt(*nearest));
    }
    if (choices.empty() || choices.size() > mostListed) {
        return {};
    }
    return "; the choices are " + printable(join(choices, ", "));
}

} // namespace penstock
