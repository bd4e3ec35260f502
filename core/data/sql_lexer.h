#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace penstock {

/// A piece of SQL in the lexical rules of PostgreSQL, which DuckDB shares.
struct SqlToken {
    enum class Kind {
        Word,          ///< A keyword, a bare name or a number.
        QuotedName,    ///< `"…"`
        String,        ///< `'…'`
        SpecialString, ///< `E'…'` or `$tag$…$tag$`, where doubling a quote is not the only escape.
        Comment,
        Space,
        Symbol, ///< Any other single byte.
    };

    Kind kind;
    std::string_view text; ///< Points into the SQL.

    bool isName() const { return kind == Kind::Word || kind == Kind::QuotedName; }
    bool isCode() const { return kind != Kind::Comment && kind != Kind::Space; }
    /// Whether it is this keyword or symbol, in any case.
    bool is(std::string_view keyword) const;
    /// A name or a plain string without its quotes.
    std::string unquoted() const;
};

/// Splits `sql` into tokens that cover all of it. A quote or comment that is never closed runs to the end.
std::vector<SqlToken> lexSql(std::string_view sql);
/// The tokens of `sql` without its spaces and comments.
std::vector<SqlToken> lexSqlCode(std::string_view sql);
/// The statements of a script, each from its first token to its last, without the semicolon.
std::vector<std::string_view> splitSqlStatements(std::string_view sql);
std::vector<std::string_view> splitSqlStatements(std::span<const SqlToken> tokens);

/// The length of the quoted token at the start of `sql`, whose opening quote is at `open`.
std::size_t quotedLength(std::string_view sql, std::size_t open, bool backslashEscapes);

} // namespace penstock
