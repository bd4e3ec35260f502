#include "plugins/connectors/warehouse/sources/values/declared_value.h"

#include "core/model/text.h"
#include "core/parsing/json_syntax.h"

#include <algorithm>
#include <array>

namespace penstock {
namespace {

using Kind = ColumnType::Kind;

bool isNumeric(Kind kind) {
    return kind == Kind::Integer || kind == Kind::Decimal || kind == Kind::Float || kind == Kind::Double;
}

bool isFloating(Kind kind) {
    return kind == Kind::Float || kind == Kind::Double;
}

std::string_view withoutSpaces(std::string_view text) {
    return !text.empty() && (text.front() == ' ' || text.back() == ' ') ? trimmed(text) : text;
}

ValueShape regularIf(bool isRegular) {
    return {isRegular ? 0U : ValueShape::Irregular};
}

std::optional<bool> scanBoolean(std::string_view text) {
    constexpr std::array<std::string_view, 10> words{"true", "false", "1",  "0", "t",
                                                     "f",    "yes",   "no", "y", "n"};
    const auto* found =
        std::ranges::find_if(words, [&](auto word) { return equalsIgnoringCase(word, text); });
    return found != words.end() ? std::optional((found - words.begin()) % 2 == 0) : std::nullopt;
}

std::optional<TimeText> scanDeclaredTime(std::string_view text) {
    if (text.size() != 8 || !std::ranges::all_of(text, isDigit)) {
        return TimeText::scan(text);
    }
    // The slashes mark it as not ISO.
    return TimeText::scan(fmt::format("{}/{}/{}", text.substr(0, 4), text.substr(4, 2), text.substr(6)));
}

std::optional<ValueShape> fitNumber(std::string_view text, const ColumnType& type) {
    const auto number = NumberText::scan(text);
    if (!number) {
        return isFloating(type.kind) && isNonFinite(text) ? std::optional(ValueShape()) : std::nullopt;
    }
    bool fits = false;
    if (type.kind == Kind::Integer) {
        fits = number->fitsInteger(type.size);
    } else if (type.kind == Kind::Decimal) {
        fits = number->wholeDigits() <= type.size - type.scale && number->neededScale() <= type.scale;
    } else {
        fits = type.kind == Kind::Float ? number->survivesAs<float>() : number->survivesAs<double>();
    }
    const bool isPlain =
        isFloating(type.kind) || (!number->hasExponent && number->writtenScale() <= type.scale);
    return fits ? std::optional(regularIf(isPlain && !number->isPadded)) : std::nullopt;
}

std::optional<ValueShape> fitTime(std::string_view text, const DeclaredValue& declared) {
    const auto time = scanDeclaredTime(text);
    if (!time) {
        return std::nullopt;
    }
    const ValueShape shape = ValueShape::of(*time);
    bool fits = false;
    switch (declared.type.kind) {
    case Kind::Date:
        fits =
            !shape.has(ValueShape::Zoned) && time->hour + time->minute + time->second + time->nanosecond == 0;
        break;
    case Kind::Timestamp:
        fits = !shape.has(ValueShape::Zoned | ValueShape::Nanoseconds);
        break;
    case Kind::TimestampNs:
        fits = !shape.has(ValueShape::Zoned | ValueShape::FarYear);
        break;
    default:
        const bool isKnownLocalTime =
            shape.has(ValueShape::Unzoned) &&
            (!shape.has(ValueShape::EitherOrder) || declared.notation.dates != DateOrder::Unstated);
        fits = !shape.has(ValueShape::Nanoseconds) &&
               !(isKnownLocalTime && declared.zone.lookup(time->civil(declared.notation.dates)).kind ==
                                         TimeZone::civil_lookup::SKIPPED);
    }
    return fits ? std::optional(shape) : std::nullopt;
}

} // namespace

std::optional<ValueShape> DeclaredValue::fit(std::string_view text) const {
    if (type.kind == Kind::String || type.kind == Kind::Json) {
        return type.kind == Kind::String || isJson(text) ? std::optional(ValueShape()) : std::nullopt;
    }
    const std::string_view core = withoutSpaces(text);
    bool isRespelled = core.size() != text.size();
    std::optional<ValueShape> shape;
    if (type.kind == Kind::Boolean) {
        shape = scanBoolean(core) ? std::optional(regularIf(core.size() > 3)) : std::nullopt;
    } else if (!isNumeric(type.kind)) {
        shape = fitTime(core, *this);
    } else if (notation.decimal == DecimalMark::Unstated) {
        shape = fitNumber(core, type);
    } else if (const auto plain = withPlainMarks(core, notation.decimal)) {
        shape = fitNumber(*plain, type);
        isRespelled |= *plain != core;
    }
    if (shape) {
        shape->add(regularIf(!isRespelled));
    }
    return shape;
}

std::string DeclaredValue::plainText(std::string_view text) const {
    if (type.kind == Kind::String || type.kind == Kind::Json) {
        return std::string(text);
    }
    text = withoutSpaces(text);
    if (type.kind == Kind::Boolean) {
        return scanBoolean(text).value() ? "true" : "false";
    }
    if (!isNumeric(type.kind)) {
        return scanDeclaredTime(text).value().plain(notation.dates);
    }
    const std::string plain = withPlainMarks(text, notation.decimal).value();
    const auto number = NumberText::scan(plain);
    return number ? number->plain() : plain;
}

std::string DeclaredValue::misfit(std::string_view text) const {
    std::string hint;
    const auto time = TimeText::scan(withoutSpaces(text));
    if (isNumeric(type.kind) && notation.decimal == DecimalMark::Unstated && isCommaNumber(text)) {
        hint = "; set `decimal: comma` or `decimal: point` to say how numbers are written";
    } else if (time && time->offsetMinutes && type.kind != Kind::TimestampTz) {
        hint = "; it has an offset, which only timestamptz keeps";
    } else if (time && type.kind == Kind::TimestampTz && time->nanosecond % 1000 == 0) {
        hint = "; the clocks skip that time in " + zone.name();
    } else if (type.kind != Kind::Json && std::ranges::none_of(text, isDigit)) {
        hint = "; if it stands for NULL, list it in `nulls`";
    }
    return fmt::format("{} does not fit {}{}", excerpt(text), type.name(), hint);
}

} // namespace penstock
