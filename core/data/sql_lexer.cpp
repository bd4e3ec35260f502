#include "core/data/sql_lexer.h"

#include "core/model/text.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace penstock {
namespace {

using Kind = SqlToken::Kind;

// Each function gives the length of the token at the start of `sql`, or more if it is never closed.

std::size_t blockCommentLength(std::string_view sql) {
    int depth = 0;
    for (std::size_t i = 0; i + 1 < sql.size(); ++i) {
        const std::string_view pair = sql.substr(i, 2);
        if (pair == "/*" || pair == "*/") {
            depth += pair == "/*" ? 1 : -1;
            ++i;
            if (depth == 0) {
                return i + 1;
            }
        }
    }
    return sql.size();
}

// 0 if the `$` opens no string, as in `$1`.
std::size_t dollarStringLength(std::string_view sql) {
    const std::size_t tagEnd = std::find_if_not(sql.begin() + 1, sql.end(), isWordByte) - sql.begin();
    if (tagEnd == sql.size() || sql[tagEnd] != '$' || isDigit(sql[1])) {
        return 0;
    }
    const std::string_view tag = sql.substr(0, tagEnd + 1);
    return std::min(sql.find(tag, tag.size()), sql.size()) + tag.size();
}

std::pair<Kind, std::size_t> firstToken(std::string_view sql) {
    const char c = sql.front();
    if (c == '\'' || c == '"') {
        return {c == '"' ? Kind::QuotedName : Kind::String, quotedLength(sql, 0, false)};
    }
    if (sql.starts_with("E'") || sql.starts_with("e'")) {
        return {Kind::SpecialString, quotedLength(sql, 1, true)};
    }
    if (sql.starts_with("--")) {
        return {Kind::Comment, sql.find_first_of("\r\n")};
    }
    if (sql.starts_with("/*")) {
        return {Kind::Comment, blockCommentLength(sql)};
    }
    if (const auto length = c == '$' ? dollarStringLength(sql) : 0) {
        return {Kind::SpecialString, length};
    }
    if (isWordByte(c)) {
        const auto* end =
            std::ranges::find_if_not(sql, [](char next) { return isWordByte(next) || next == '$'; });
        return {Kind::Word, end - sql.begin()};
    }
    const auto spaces = sql.find_first_not_of(" \t\r\n\f");
    return spaces != 0 ? std::pair(Kind::Space, spaces) : std::pair(Kind::Symbol, std::size_t{1});
}

} // namespace

std::size_t quotedLength(std::string_view sql, std::size_t open, bool backslashEscapes) {
    const char quote = sql[open];
    for (std::size_t i = open + 1; i < sql.size(); ++i) {
        const bool isDoubled = sql[i] == quote && i + 1 < sql.size() && sql[i + 1] == quote;
        if (isDoubled || (backslashEscapes && sql[i] == '\\')) {
            ++i;
        } else if (sql[i] == quote) {
            return i + 1;
        }
    }
    return sql.size();
}

bool SqlToken::is(std::string_view keyword) const {
    return equalsIgnoringCase(text, keyword);
}

std::string SqlToken::unquoted() const {
    if ((kind != Kind::QuotedName && kind != Kind::String) || text.size() < 2) {
        return std::string(text);
    }
    return replaceAll(text.substr(1, text.size() - 2), std::string(2, text.front()), text.substr(0, 1));
}

std::vector<SqlToken> lexSql(std::string_view sql) {
    std::vector<SqlToken> tokens;
    bool inSpecialString = false;
    while (!sql.empty()) {
        auto [kind, length] = firstToken(sql);
        // A string that follows another across a line break continues it, escapes and all.
        if (kind == Kind::String && inSpecialString) {
            kind = Kind::SpecialString;
            length = quotedLength(sql, 0, true);
        }
        tokens.push_back({kind, sql.substr(0, length)});
        inSpecialString = tokens.back().isCode() ? kind == Kind::SpecialString : inSpecialString;
        sql.remove_prefix(tokens.back().text.size());
    }
    return tokens;
}

std::vector<SqlToken> lexSqlCode(std::string_view sql) {
    auto tokens = lexSql(sql);
    std::erase_if(tokens, [](const SqlToken& token) { return !token.isCode(); });
    return tokens;
}

std::vector<std::string_view> splitSqlStatements(std::string_view sql) {
    return splitSqlStatements(lexSql(sql));
}

std::vector<std::string_view> splitSqlStatements(std::span<const SqlToken> tokens) {
    std::vector<std::string_view> statements;
    bool isOpen = false;
    for (const SqlToken& token : tokens | std::views::filter(&SqlToken::isCode)) {
        if (token.is(";")) {
            isOpen = false;
        } else if (std::exchange(isOpen, true)) {
            statements.back() = {statements.back().begin(), token.text.end()};
        } else {
            statements.push_back(token.text);
        }
    }
    return statements;
}

} // namespace penstock
