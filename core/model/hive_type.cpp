#include "core/model/hive_type.h"

#include "core/model/text.h"

#include <algorithm>

namespace penstock {
namespace {

using enum HiveType::Kind;

constexpr int deepestType = 16;

// Splits at the commas that no bracket holds.
std::vector<std::string_view> splitParts(std::string_view text) {
    std::vector<std::string_view> parts;
    std::size_t start = 0;
    int depth = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
        depth += static_cast<int>(text[i] == '<' || text[i] == '(') -
                 static_cast<int>(text[i] == '>' || text[i] == ')');
        if (text[i] == ',' && depth == 0) {
            parts.push_back(text.substr(start, i - start));
            start = i + 1;
        }
    }
    parts.push_back(text.substr(start));
    return parts;
}

Result<HiveType> parseAt(std::string_view text, int depth);

Result<HiveType> parseField(std::string_view text, const HiveType& parent, int depth) {
    const auto colon = text.find(':');
    const std::string_view name = trimmed(text.substr(0, colon));
    const auto isSame = [&](const HiveType& other) { return equalsIgnoringCase(other.fieldName, name); };
    if (colon == std::string_view::npos || name.empty() || !std::ranges::all_of(name, isWordByte) ||
        std::ranges::any_of(parent.parts, isSame)) {
        return invalid("{} is not a struct's field; write each name once, like \"struct<x:int,y:int>\"",
                       excerpt(trimmed(text)));
    }
    HiveType field = TRY(parseAt(text.substr(colon + 1), depth));
    field.fieldName = name;
    return field;
}

Result<HiveType> parseAt(std::string_view text, int depth) {
    text = trimmed(text);
    const auto opening = text.find('<');
    const std::string name = toLower(trimmed(text.substr(0, opening)));
    if (opening == std::string_view::npos) {
        if (name == "binary" || name == "blob") {
            return HiveType{Binary};
        }
        return HiveType{Plain, TRY(ColumnType::parse(text))};
    }
    Failure mistake = invalid("{} is not a column type; write nested ones in quotes, like "
                              "\"array<int>\", \"map<string,int>\" or \"struct<x:int,y:int>\"",
                              excerpt(text));
    HiveType type{name == "array" ? Array : name == "map" ? Map : name == "struct" ? Struct : Plain};
    if (type.kind == Plain || !text.ends_with('>') || depth == deepestType) {
        return mistake;
    }
    for (const std::string_view part : splitParts(text.substr(opening + 1, text.size() - opening - 2))) {
        type.parts.push_back(
            TRY(type.kind == Struct ? parseField(part, type, depth + 1) : parseAt(part, depth + 1)));
        if (type.parts.back().plain.kind == ColumnType::Kind::Json) {
            return invalid("json cannot be part of {}; use string", excerpt(text));
        }
    }
    const bool isWhole = type.kind == Array ? type.parts.size() == 1
                         : type.kind == Map ? type.parts.size() == 2 && type.parts[0].kind == Plain
                                            : true;
    return isWhole ? Result<HiveType>(std::move(type)) : mistake;
}

} // namespace

Result<HiveType> HiveType::parse(std::string_view text) {
    return parseAt(text, 0);
}

std::string HiveType::sqlName() const {
    std::vector<std::string> names;
    for (const HiveType& part : parts) {
        names.push_back((kind == Struct ? '"' + part.fieldName + "\" " : "") + part.sqlName());
    }
    switch (kind) {
    case Plain:
        return plain.name();
    case Binary:
        return "blob";
    case Array:
        return names.front() + "[]";
    default:
        return fmt::format("{}({})", kind == Map ? "map" : "struct", join(names, ", "));
    }
}

} // namespace penstock
