#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace penstock {

enum class DecimalMark { Unstated, Point, Comma };

/// A number as it is written, such as `-12.50` or `1e-5`. It points into the text that it was scanned from.
struct NumberText {
    bool isNegative = false;
    bool isPadded = false; ///< It has a `+` or a needless leading zero, as codes and phone numbers do.
    bool hasExponent = false;
    bool hasSignedExponent = false;
    std::string_view whole; ///< Without leading zeros.
    std::string_view fraction;
    int exponent = 0;

    /// The whole of `text` as a number, or nothing.
    static std::optional<NumberText> scan(std::string_view text);

    /// How many digits its value has before the point.
    int wholeDigits() const;
    /// How many it has after the point, with and without trailing zeros.
    int writtenScale() const;
    int neededScale() const;

    bool fitsInteger(int bits) const;
    /// Whether the nearest double, printed in its shortest form, is this number.
    bool isShortestDouble() const;
    /// Whether the nearest float or double, printed with as many digits as this has, is this number.
    template <typename Float>
    bool survivesAs() const;

    /// Without exponent, padding or trailing zeros.
    std::string plain() const;
};

/// `NaN`, `inf` or `-Infinity`, in any case.
bool isNonFinite(std::string_view text);

/// `1,234.5` or `1.234,5` as `1234.5`. Spaces and apostrophes may also part thousands. Nothing if a mark is
/// out of place.
std::optional<std::string> withPlainMarks(std::string_view text, DecimalMark mark);

} // namespace penstock
