#include "plugins/connectors/warehouse/sources/file_column.h"

#include "core/data/sql_lexer.h"
#include "core/model/text.h"

#include <algorithm>
#include <set>

namespace penstock {
namespace {

bool isFileColumn(const SqlToken& token) {
    return token.isName() && equalsIgnoringCase(token.unquoted(), fileColumnName);
}

// The items that are one token each, of the select list that `tokens` start with.
std::vector<SqlToken> loneItems(std::span<const SqlToken> tokens) {
    std::vector<SqlToken> items;
    std::size_t start = !tokens.empty() && tokens.front().is("distinct") ? 1 : 0;
    int depth = 0;
    for (std::size_t i = start; i <= tokens.size(); ++i) {
        const bool isEnd =
            i == tokens.size() ||
            (depth == 0 && (tokens[i].is(")") || tokens[i].is("from") || tokens[i].is("where")));
        if (isEnd || (depth == 0 && tokens[i].is(","))) {
            if (i == start + 1) {
                items.push_back(tokens[start]);
            }
            start = i + 1;
        }
        if (isEnd) {
            break;
        }
        depth += static_cast<int>(tokens[i].is("(") || tokens[i].is("[")) -
                 static_cast<int>(tokens[i].is(")") || tokens[i].is("]"));
    }
    return items;
}

} // namespace

bool namesFileColumn(std::string_view sql) {
    return std::ranges::any_of(lexSqlCode(sql), isFileColumn);
}

std::string withFileColumnOnce(std::string_view sql) {
    const std::vector<SqlToken> tokens = lexSqlCode(sql);
    std::set<std::size_t, std::greater<>> starEnds;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        if (!tokens[i].is("select")) {
            continue;
        }
        const std::vector<SqlToken> items = loneItems(std::span(tokens).subspan(i + 1));
        const auto star = std::ranges::find(items, "*", &SqlToken::text);
        if (star != items.end() && std::ranges::any_of(items, isFileColumn)) {
            starEnds.insert(star->text.end() - sql.begin());
        }
    }
    std::string result(sql);
    for (const std::size_t end : starEnds) {
        result.insert(end, " EXCLUDE (" + std::string(fileColumnName) + ")");
    }
    return result;
}

} // namespace penstock
