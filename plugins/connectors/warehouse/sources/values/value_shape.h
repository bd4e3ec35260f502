#pragma once

#include "core/parsing/number_text.h"
#include "core/parsing/time_text.h"

#include <cstdint>

namespace penstock {

/// How a source writes its dates and numbers, where its settings say.
struct Notation {
    DateOrder dates = DateOrder::Unstated;
    DecimalMark decimal = DecimalMark::Unstated;
};

/// What a file's own syntax says about a value.
enum class ValueSyntax : std::uint8_t { Null, Bare, Quoted, JsonString, JsonLiteral, JsonNested };

/// What the text of a value, or of all the values in a column, could stand for. The cache stores these bits.
struct ValueShape {
    enum Trait : std::uint32_t {
        Text = 1U << 0, ///< It can be nothing else.
        Boolean = 1U << 1,
        Number = 1U << 2,
        Time = 1U << 3,
        Nested = 1U << 4,
        Kinds = Text | Boolean | Number | Time | Nested,

        Irregular = 1U << 5,   ///< It must go through `plainText` before a cast.
        CommaNumber = 1U << 6, ///< Text that the `decimal` setting would make a number.

        Fraction = 1U << 7,       ///< It has a point that cannot part thousands.
        MaybeThousands = 1U << 8, ///< Like `1.234`.
        Exponent = 1U << 9,
        MaybeCode = 1U << 10, ///< Like `12E3`.
        NonFinite = 1U << 11,
        NotBigint = 1U << 12,
        NotDouble = 1U << 13,

        Clock = 1U << 14,
        Zoned = 1U << 15,
        Unzoned = 1U << 16,
        Nanoseconds = 1U << 17,
        FarYear = 1U << 18, ///< Outside what 64 bits of nanoseconds reach.
        DayFirst = 1U << 19,
        MonthFirst = 1U << 20,
        EitherOrder = 1U << 21,
    };

    std::uint32_t traits = 0;
    int wholeDigits = 0;
    int scale = 0;

    static ValueShape of(std::string_view text, ValueSyntax syntax, DecimalMark mark);
    static ValueShape of(const TimeText& time);

    /// Whether it has any of `wanted`.
    bool has(std::uint32_t wanted) const { return (traits & wanted) != 0; }

    void add(const ValueShape& other) {
        traits |= other.traits;
        wholeDigits = std::max(wholeDigits, other.wholeDigits);
        scale = std::max(scale, other.scale);
    }
};

/// Whether `text` is a number only under some `decimal` setting.
bool isCommaNumber(std::string_view text);

} // namespace penstock
