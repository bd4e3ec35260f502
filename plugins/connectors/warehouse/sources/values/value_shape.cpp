#include "plugins/connectors/warehouse/sources/values/value_shape.h"

#include "core/model/text.h"

#include <algorithm>

namespace penstock {
namespace {

using enum ValueShape::Trait;

// Most values in most files are short whole numbers. This gives their digits, or 0 for anything else.
int shortIntegerDigits(std::string_view text) {
    text.remove_prefix(text.front() == '-' ? 1 : 0);
    if (text.size() > 15 || (text.size() > 1 && text.front() == '0')) {
        return 0;
    }
    for (const char c : text) {
        if (!isDigit(c)) {
            return 0;
        }
    }
    return static_cast<int>(text.size());
}

ValueShape shapeOf(const NumberText& number, bool isSurelyNumber) {
    if (number.isPadded) {
        return {Text};
    }
    ValueShape shape{Number, number.wholeDigits(), number.writtenScale()};
    if (number.hasExponent) {
        const bool mayBeCode = !isSurelyNumber && number.fraction.empty() && !number.hasSignedExponent;
        shape.traits |= mayBeCode ? MaybeCode : Exponent;
    } else if (!number.fraction.empty()) {
        const bool isLikeThousands = shape.scale == 3 && shape.wholeDigits >= 1 && shape.wholeDigits <= 3;
        shape.traits |= isLikeThousands && !isSurelyNumber ? MaybeThousands : Fraction;
    }
    if (shape.scale > 0 || !number.fitsInteger(64)) {
        shape.traits |= NotBigint;
    }
    if (!number.isShortestDouble()) {
        shape.traits |= NotDouble;
    }
    return shape;
}

ValueShape shapeOfWord(std::string_view text) {
    switch (text.front() | 0x20) {
    case 't':
    case 'f':
        return {equalsIgnoringCase(text, "true") || equalsIgnoringCase(text, "false") ? Boolean : Text};
    case 'n':
    case 'i':
    case '-':
        return {isNonFinite(text) ? Number | NonFinite : Text};
    default:
        return {Text};
    }
}

std::optional<ValueShape> shapeOfNumber(std::string_view text, ValueSyntax syntax, DecimalMark mark) {
    if (mark == DecimalMark::Unstated) {
        const auto number = NumberText::scan(text);
        return number ? std::optional(shapeOf(*number, syntax == ValueSyntax::JsonLiteral)) : std::nullopt;
    }
    const auto plain = withPlainMarks(text, mark);
    auto shape = plain ? shapeOfNumber(*plain, syntax, DecimalMark::Unstated) : std::nullopt;
    if (shape && *plain != text) {
        shape->traits |= Irregular;
    }
    return shape;
}

} // namespace

ValueShape ValueShape::of(std::string_view text, ValueSyntax syntax, DecimalMark mark) {
    if (text.empty() || syntax == ValueSyntax::JsonNested) {
        return {text.empty() ? Text : Nested};
    }
    const bool isString = syntax == ValueSyntax::JsonString;
    const char first = text.front();
    if (!isDigit(first) && first != '-' && first != '.' && first != ',') {
        return isString ? ValueShape{Text} : shapeOfWord(text);
    }
    if (!isString) {
        if (const int digits = shortIntegerDigits(text)) {
            return {Number, digits};
        }
        if (const auto shape = shapeOfNumber(text, syntax, mark)) {
            return *shape;
        }
    }
    if (const auto time = TimeText::scan(text)) {
        return of(*time);
    }
    if (isString) {
        return {Text};
    }
    return mark == DecimalMark::Unstated && isCommaNumber(text) ? ValueShape{Text | CommaNumber}
                                                                : shapeOfWord(text);
}

ValueShape ValueShape::of(const TimeText& time) {
    const auto when = [](bool condition, Trait trait) { return condition ? trait : 0U; };
    return {Time | (time.offsetMinutes ? Zoned : Unzoned) | when(time.hasTime, Clock) |
            when(!time.isIso, Irregular) | when(time.nanosecond % 1000 != 0, Nanoseconds) |
            when(time.year < 1678 || time.year > 2261, FarYear) |
            when(time.order == TimeText::Order::DayFirst, DayFirst) |
            when(time.order == TimeText::Order::MonthFirst, MonthFirst) |
            when(time.order == TimeText::Order::Either, EitherOrder)};
}

bool isCommaNumber(std::string_view text) {
    const auto isNumberWith = [&](DecimalMark mark) {
        const auto plain = withPlainMarks(text, mark);
        return plain && NumberText::scan(*plain);
    };
    return text.contains(',') && (isNumberWith(DecimalMark::Comma) || isNumberWith(DecimalMark::Point));
}

} // namespace penstock
