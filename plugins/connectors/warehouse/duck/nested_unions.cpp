#include "plugins/connectors/warehouse/duck/nested_unions.h"

#include "core/data/sql_lexer.h"
#include "core/model/json.h"
#include "core/model/text.h"

#include <algorithm>

namespace penstock {
namespace {

bool hasNestedUnion(const Json& node, bool isInLaterBranch) {
    const bool isUnion = trimmed(stringAt(node, "name")) == "UNION";
    if (isUnion && isInLaterBranch) {
        return true;
    }
    for (const Json& child : node.at("children").as_array()) {
        if (hasNestedUnion(child, isInLaterBranch)) {
            return true;
        }
        isInLaterBranch |= isUnion;
    }
    return false;
}

} // namespace

bool UnionWatch::mayRunUnion(std::string_view sql) {
    const auto tokens = lexSqlCode(sql);
    if (std::ranges::none_of(tokens,
                             [&](auto& token) { return m_names.contains(toLower(token.unquoted())); })) {
        return false;
    }
    const auto body =
        std::ranges::find_if(tokens, [](auto& token) { return token.is("as") || token.is("("); });
    const bool isDefinition =
        tokens.front().is("create") && std::any_of(tokens.begin(), body, [](auto& token) {
            return token.is("view") || token.is("macro") || token.is("function");
        });
    if (isDefinition) {
        m_names.insert(toLower(std::prev(body)->unquoted()));
    }
    return !isDefinition;
}

bool hasNestedUnion(std::string_view plan) {
    return readJson(plan, [](const Json& json) { return hasNestedUnion(json.at(0), false); }).value_or(true);
}

} // namespace penstock
