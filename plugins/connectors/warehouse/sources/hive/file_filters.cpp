#include "plugins/connectors/warehouse/sources/hive/file_filters.h"

#include "core/data/sql_lexer.h"
#include "core/model/json.h"

#include <algorithm>

namespace penstock {
namespace {

bool isAnyOf(const SqlToken& token, std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](std::string_view word) { return token.is(word); });
}

// The part of a statement that reads rows. A table that it writes need not be there yet.
std::optional<std::string_view> queryOf(std::string_view statement) {
    const std::vector<SqlToken> tokens = lexSqlCode(statement);
    if (isAnyOf(tokens.front(), {"select", "from", "with", "(", "describe", "summarize", "copy"})) {
        return statement;
    }
    if (!isAnyOf(tokens.front(), {"insert", "create", "explain"})) {
        return std::nullopt;
    }
    int depth = 0;
    for (const SqlToken& token : tokens) {
        depth += static_cast<int>(token.is("(")) - static_cast<int>(token.is(")"));
        if (depth == 0 && isAnyOf(token, {"view", "macro", "function"})) {
            break;
        }
        if (depth == 0 && isAnyOf(token, {"select", "from", "with"})) {
            return std::string_view(token.text.begin(), statement.end());
        }
    }
    return std::nullopt;
}

// A plan prints a scan's conditions with nothing between them: `(a = 1)contains(b, 'x')`.
std::string conjunctionOf(std::string_view printed) {
    std::string sql;
    int depth = 0;
    for (const SqlToken& token : lexSql(printed)) {
        const bool isNext = depth == 0 && sql.ends_with(')') && (token.isName() || token.is("("));
        sql.append(isNext ? " AND " : "").append(token.text);
        depth += static_cast<int>(token.is("(")) - static_cast<int>(token.is(")"));
    }
    return sql;
}

void collectFilters(const Json& operators, std::vector<std::string>& filters) {
    for (const Json& step : operators.as_array()) {
        if (const Json* details = step.as_object().if_contains("extra_info")) {
            filters.push_back(conjunctionOf(stringOrEmpty(*details, "File Filters")));
        }
        collectFilters(step.at("children"), filters);
    }
}

} // namespace

std::optional<std::vector<std::string>> fileFiltersOf(std::string_view statement, DuckDatabase& database) {
    const auto query = queryOf(statement);
    if (!query) {
        return std::nullopt;
    }
    const auto plan = database.readAll(fmt::format("EXPLAIN (FORMAT json) {}", *query));
    if (!plan || plan->empty()) {
        return std::nullopt;
    }
    const auto filters = readJson(plan->back().back().value_or(""), [](const Json& operators) {
        std::vector<std::string> found;
        collectFilters(operators, found);
        std::erase(found, "");
        return found;
    });
    return filters ? std::optional(*filters) : std::nullopt;
}

} // namespace penstock
