#include "plugins/connectors/warehouse/duck/type_parts.h"

#include "core/data/dialect.h"
#include "core/model/text.h"

namespace penstock {
namespace {

DuckColumn partOf(std::string_view text, bool mayHaveName) {
    text = trimmed(text);
    const auto tokens = lexSql(text);
    if (mayHaveName && tokens.size() > 2 && !tokens[1].isCode()) {
        return {tokens[0].unquoted(), std::string(tokens[2].text.begin(), text.end())};
    }
    return {{}, std::string(text)};
}

} // namespace

TypeParts TypeParts::of(std::string_view type) {
    if (type.ends_with(']')) {
        return {Kind::List, {partOf(type.substr(0, type.rfind('[')), false)}};
    }
    TypeParts result{type.starts_with("MAP(")      ? Kind::Map
                     : type.starts_with("STRUCT(") ? Kind::Struct
                     : type.starts_with("UNION(")  ? Kind::Union
                                                   : Kind::Plain};
    if (result.kind == Kind::Plain) {
        return result;
    }
    int depth = 0;
    std::size_t start = type.find('(') + 1;
    for (const SqlToken& token : lexSqlCode(type)) {
        if (depth == 1 && (token.is(",") || token.is(")"))) {
            const std::size_t end = token.text.data() - type.data();
            result.parts.push_back(partOf(type.substr(start, end - start), result.kind != Kind::Map));
            start = end + 1;
        }
        depth += static_cast<int>(token.is("(")) - static_cast<int>(token.is(")"));
    }
    return result;
}

std::string TypeParts::text() const {
    if (kind == Kind::List) {
        return parts.front().type + "[]";
    }
    std::vector<std::string> items;
    for (const auto& [name, type] : parts) {
        items.push_back(name.empty() ? type : standardDialect().quoteName(name) + " " + type);
    }
    const char* word = kind == Kind::Map ? "MAP" : kind == Kind::Struct ? "STRUCT" : "UNION";
    return fmt::format("{}({})", word, join(items, ", "));
}

} // namespace penstock
