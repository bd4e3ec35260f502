#include "plugins/connectors/warehouse/sources/values/type_inference.h"

#include "core/model/text.h"

#include <algorithm>

namespace penstock {
namespace {

using enum ValueShape::Trait;
using Kind = ColumnType::Kind;

// Only two widths, so that a column's type does not change from one day's file to the next.
constexpr int narrowDecimal = 18;
constexpr int wideDecimal = 38;

ColumnType numberType(const ValueShape& shape) {
    if (shape.has(MaybeCode) && !shape.has(Fraction | MaybeThousands | Exponent)) {
        return {};
    }
    // Without a digit anywhere, `Nan` and `inf` are words.
    if (shape.has(NonFinite)) {
        return {shape.has(NotDouble) || shape.wholeDigits + shape.scale == 0 ? Kind::String : Kind::Double};
    }
    if (!shape.has(NotBigint)) {
        return {Kind::Integer, 64};
    }
    const int digits = shape.wholeDigits + shape.scale;
    // A program printed these from floats. As decimals they would be padded, and overflow when multiplied.
    const bool isFromFloats = shape.has(Exponent) || (digits > narrowDecimal && shape.scale > 12);
    if (isFromFloats && !shape.has(NotDouble)) {
        return {Kind::Double};
    }
    if (digits > wideDecimal) {
        return {};
    }
    return {Kind::Decimal, digits > narrowDecimal ? wideDecimal : narrowDecimal, shape.scale};
}

ColumnType timeType(const ValueShape& shape) {
    if (shape.has(Zoned)) {
        return {shape.has(Unzoned | Nanoseconds) ? Kind::String : Kind::TimestampTz};
    }
    if (shape.has(Nanoseconds)) {
        return {shape.has(FarYear) ? Kind::String : Kind::TimestampNs};
    }
    return {shape.has(Clock) ? Kind::Timestamp : Kind::Date};
}

// `data/a.csv:7: column "day": "01/02/2024"`
std::string cite(const ColumnProfile& column, ValueShape::Trait trait) {
    const ValueSample& sample = column.samples.at(trait);
    return fmt::format("{}: column {}: {}", sample.place(), excerpt(column.name), excerpt(sample.text));
}

} // namespace

ColumnType inferType(const ValueShape& shape) {
    switch (shape.traits & Kinds) {
    case Boolean:
        return {Kind::Boolean};
    case Number:
        return numberType(shape);
    case Time:
        return timeType(shape);
    default:
        return {shape.has(Nested) && !shape.has(Text | Time) ? Kind::Json : Kind::String};
    }
}

Result<DateOrder> dateOrderOf(const ColumnProfile& column, DateOrder stated) {
    const ValueShape& shape = column.shape;
    if (stated != DateOrder::Unstated) {
        const bool isDayFirst = stated == DateOrder::DayFirst;
        if (const auto against = isDayFirst ? MonthFirst : DayFirst; shape.has(against)) {
            return fail("{} is not {}, as `dates` says; correct that, or declare the column a string",
                        cite(column, against), isDayFirst ? "day-first" : "month-first");
        }
        return stated;
    }
    if (shape.has(DayFirst) && shape.has(MonthFirst)) {
        const ValueSample& other = column.samples.at(DayFirst);
        return fail("{} is month-first, but {} at {} is day-first; declare the column a string",
                    cite(column, MonthFirst), excerpt(other.text), other.place());
    }
    if (shape.has(DayFirst | MonthFirst)) {
        return shape.has(DayFirst) ? DateOrder::DayFirst : DateOrder::MonthFirst;
    }
    if (shape.has(EitherOrder)) {
        return fail("{} can be read two ways; set `dates: day-first` or `dates: month-first`, or declare the "
                    "column a string",
                    cite(column, EitherOrder));
    }
    return DateOrder::Unstated;
}

Result<void> checkDecimalMark(std::span<const ColumnProfile> columns, bool hasSemicolons) {
    const ColumnProfile* doubtful = nullptr;
    bool isCommaLikely = hasSemicolons;
    for (const ColumnProfile& column : columns) {
        isCommaLikely |= column.shape.has(CommaNumber);
        if ((column.shape.traits & Kinds) != Number) {
            continue;
        }
        if (column.shape.has(Fraction | Exponent)) {
            return {};
        }
        if (doubtful == nullptr && column.shape.has(MaybeThousands)) {
            doubtful = &column;
        }
    }
    if (doubtful == nullptr || !isCommaLikely) {
        return {};
    }
    return fail("{} can be read two ways; set `decimal: point` if it has a fraction, or `decimal: comma` if "
                "the point parts thousands",
                cite(*doubtful, MaybeThousands));
}

std::optional<std::string> whyText(const ColumnProfile& column) {
    if (column.shape.has(CommaNumber)) {
        return cite(column, CommaNumber) +
               " makes the column text; if it is a number, set `decimal: comma` or `decimal: point`";
    }
    if (column.texts == 0 || column.texts * 2 >= column.values || column.shape.has(Nested) ||
        NumberText::scan(column.samples.at(Text).text)) {
        return std::nullopt;
    }
    return cite(column, Text) + " makes the column text; if it stands for NULL, list it in `nulls`";
}

} // namespace penstock
