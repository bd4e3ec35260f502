#include "plugins/connectors/warehouse/script.h"

#include "core/data/sql_lexer.h"
#include "core/model/log.h"
#include "core/model/text.h"
#include "plugins/connectors/warehouse/sources/file_column.h"

#include <algorithm>
#include <map>
#include <span>

namespace penstock {
namespace {

using Tokens = std::span<const SqlToken>;

bool isAnyOf(const SqlToken& token, std::string_view words) {
    return std::ranges::any_of(split(words, ' '), [&](std::string_view word) { return token.is(word); });
}

// Passes over `phrase` if the tokens start with it.
bool skip(Tokens& tokens, std::string_view phrase) {
    const auto words = split(phrase, ' ');
    const bool found = words.size() <= tokens.size() &&
                       std::ranges::equal(tokens.first(words.size()), words,
                                          [](auto& token, auto word) { return token.is(word); });
    tokens = tokens.subspan(found ? words.size() : 0);
    return found;
}

std::optional<TableName> takeName(Tokens& tokens) {
    skip(tokens, "memory .");
    std::vector<std::string> parts;
    while (!tokens.empty() && tokens.front().isName()) {
        parts.push_back(tokens.front().unquoted());
        tokens = tokens.subspan(1);
        if (!skip(tokens, ".")) {
            break;
        }
    }
    if (parts.empty() || parts.size() > 2) {
        return std::nullopt;
    }
    return TableName{parts.size() == 2 ? parts.front() : "", parts.back()};
}

// What follows the common table expressions, if a statement starts with them.
Tokens mainClause(Tokens tokens) {
    int depth = 0;
    for (std::size_t i = 1; i < tokens.size() && tokens.front().is("with"); ++i) {
        depth += static_cast<int>(tokens[i].is("(")) - static_cast<int>(tokens[i].is(")"));
        if (depth == 0 && tokens[i - 1].is(")") &&
            isAnyOf(tokens[i], "insert update delete merge select from")) {
            return tokens.subspan(i);
        }
    }
    return tokens;
}

std::optional<TableName> findTarget(Tokens tokens) {
    if (skip(tokens, "copy")) {
        auto table = takeName(tokens);
        const auto direction =
            std::ranges::find_if(tokens, [](auto& token) { return isAnyOf(token, "from to"); });
        return direction != tokens.end() && direction->is("from") ? table : std::nullopt;
    }
    for (const auto* opening : {"insert into", "insert or replace into", "insert or ignore into",
                                "merge into", "update", "delete from", "truncate table", "truncate",
                                "alter table", "drop table", "create table", "create or replace table"}) {
        if (skip(tokens, opening)) {
            skip(tokens, "if exists");
            skip(tokens, "if not exists");
            return takeName(tokens);
        }
    }
    return std::nullopt;
}

std::optional<TableName> findView(Tokens tokens) {
    if (skip(tokens, "drop view") || skip(tokens, "alter view") || skip(tokens, "create or replace view")) {
        skip(tokens, "if exists");
        return takeName(tokens);
    }
    return std::nullopt;
}

void countMentions(Tokens tokens, std::map<TableName, int>& counts) {
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        if (tokens[i].isName() && (i == 0 || !tokens[i - 1].is("as"))) {
            const bool isQualified = i >= 2 && tokens[i - 1].is(".") && !tokens[i - 2].is("memory");
            ++counts[canonicalName({isQualified ? tokens[i - 2].unquoted() : "", tokens[i].unquoted()})];
        }
    }
}

bool looksAtEveryTable(Tokens tokens) {
    return isAnyOf(tokens.front(), "use export pragma call") ||
           (tokens.front().is("describe") && tokens.size() == 1) ||
           std::ranges::any_of(
               tokens,
               [](const SqlToken& token) {
                   return isAnyOf(token,
                                  "information_schema duckdb_views duckdb_columns search_path query_table");
               }) ||
           skip(tokens, "show tables") || skip(tokens, "show all") || skip(tokens, "set schema");
}

} // namespace

TableName canonicalName(const TableName& table) {
    return {table.schema.empty() ? "main" : toLower(table.schema), toLower(table.name)};
}

Result<Script> Script::read(std::string_view sql) {
    Script script;
    std::map<TableName, int> counts;
    bool mayRollBack = false;
    for (const std::string_view text : splitSqlStatements(sql)) {
        const auto all = lexSqlCode(text);
        countMentions(all, counts);
        Tokens tokens = mainClause(all);
        Statement& statement = script.statements.emplace_back(
            Statement{withFileColumnOnce(text), findTarget(tokens), findView(tokens)});
        // Without an index, which takes a statement of another kind, no INSERT can update a row.
        script.onlyAddsRows &= isAnyOf(tokens.front(), "insert select from");
        script.writes |=
            statement.target || tokens.front().is("import") || skip(tokens, "copy from database");
        script.needsEveryTable |= looksAtEveryTable(all);
        mayRollBack |= isAnyOf(all.front(), "begin start");
        if (skip(tokens, "drop schema")) {
            return invalid(
                "a schema of the warehouse is a folder, and lasts while it has tables; drop those instead");
        }
        if (skip(tokens, "create schema") && !skip(tokens, "if") && !tokens.empty()) {
            // Every schema is there as soon as it is named.
            statement.sql =
                "CREATE SCHEMA IF NOT EXISTS " + std::string(tokens.front().text.begin(), text.end());
        } else if (statement.target && (skip(tokens, "drop") || skip(tokens, "create or replace"))) {
            script.discarded.insert(canonicalName(*statement.target));
        } else if (skip(tokens, "create view") || skip(tokens, "create or replace view")) {
            log::warning("the warehouse keeps tables only: this view lasts until the task or query ends");
        }
    }
    std::erase_if(script.discarded,
                  [&](const TableName& table) { return mayRollBack || counts[table] != 1; });
    for (const auto& [table, count] : counts) {
        script.mentioned.insert(table);
    }
    return script;
}

} // namespace penstock
