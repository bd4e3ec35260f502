#pragma once

#include "core/data/text_buffer.h"

#include <optional>
#include <string>

namespace penstock::counters {

/// A count, or a sum in units of 10^-12. No floating point comes near either.
using Amount = __int128;

constexpr int sumScale = 12;
/// With this many digits before the point, a hundred billion values still add up.
constexpr int mostWholeDigits = 15;

enum class Rounding { Nearest, TowardZero };

/// A number such as `-12.5` or `1e3` times 10^`scale`. Nothing if it is none, or has too many whole digits.
std::optional<Amount> parseScaled(std::string_view text, int scale, Rounding rounding);
/// A sum as a plain decimal, without trailing zeros.
std::string sumText(Amount sum);
void appendInteger(TextBuffer& out, Amount value);

} // namespace penstock::counters
