#include "core/model/column_type.h"

#include "core/model/text.h"

#include <algorithm>
#include <array>

namespace penstock {
namespace {

using enum ColumnType::Kind;
using Named = std::pair<std::string_view, ColumnType>;

// The first name of each type is the one that is printed.
constexpr auto namedTypes = std::to_array<Named>({
    {"string", {String}},
    {"varchar", {String}},
    {"text", {String}},
    {"boolean", {Boolean}},
    {"bool", {Boolean}},
    {"tinyint", {Integer, 8}},
    {"smallint", {Integer, 16}},
    {"int", {Integer, 32}},
    {"integer", {Integer, 32}},
    {"bigint", {Integer, 64}},
    {"hugeint", {Decimal, 38, 0}},
    {"float", {Float}},
    {"double", {Double}},
    {"date", {Date}},
    {"timestamp", {Timestamp}},
    {"timestamp_ns", {TimestampNs}},
    {"timestamptz", {TimestampTz}},
    {"timestampwithtimezone", {TimestampTz}},
    {"json", {Json}},
});

} // namespace

Result<ColumnType> ColumnType::parse(std::string_view text) {
    const std::string name = replaceAll(replaceAll(toLower(text), " ", ""), "numeric", "decimal");
    if (const auto* found = std::ranges::find(namedTypes, name, &Named::first); found != namedTypes.end()) {
        return found->second;
    }
    if (constexpr std::string_view opening = "decimal(";
        name.starts_with(opening.substr(0, opening.size() - 1))) {
        const bool isClosed = name.starts_with(opening) && name.ends_with(')');
        const auto numbers =
            split(isClosed ? std::string_view(name.begin() + opening.size(), name.end() - 1) : "", ',');
        const int digits = parseNumber<int>(numbers.front()).value_or(0);
        const int scale = numbers.size() == 1 ? 0 : parseNumber<int>(numbers.back()).value_or(-1);
        if (numbers.size() > 2 || digits < 1 || digits > 38 || scale < 0 || scale > digits) {
            return invalid(
                "{} is not a decimal type; write it in quotes with at most 38 digits, like \"decimal(12,2)\"",
                excerpt(text));
        }
        return ColumnType{Decimal, digits, scale};
    }
    const std::vector<std::string> choices{"string", "boolean", "int",  "bigint",    "decimal(P,S)", "double",
                                           "float",  "date",    "json", "timestamp", "timestamptz"};
    return invalid("{} is not a column type{}", excerpt(text), suggestion(name, choices));
}

std::string ColumnType::name() const {
    if (kind == Decimal) {
        return fmt::format("decimal({},{})", size, scale);
    }
    return std::string(std::ranges::find(namedTypes, *this, &Named::second)->first);
}

} // namespace penstock
