#pragma once

#include "core/data/sql_lexer.h"
#include "core/model/column_type.h"
#include "core/model/table_name.h"
#include "core/model/time.h"

#include <span>

namespace penstock {

/// A value that SQL must take as data, with its type.
struct SqlValue {
    enum class Type { String, Integer, Date, Instant };

    Type type = Type::String;
    std::string text; ///< Dates and instants in ISO 8601.
};

/// How an engine spells names and values. This base is DuckDB's, whose names and values are standard.
class Dialect {
public:
    virtual ~Dialect() = default;

    virtual std::vector<SqlToken> lex(std::string_view sql) const { return lexSql(sql); }
    /// `text` as it must be written inside a string literal, or inside a quoted name.
    virtual std::string escapeString(std::string_view text) const;
    virtual std::string escapeName(std::string_view text) const;
    virtual std::string quoteName(std::string_view name) const;
    virtual std::string literal(const SqlValue& value) const;

    // Expressions over expressions.
    /// Once cast to a string, values are equal and sort as their bytes do.
    virtual std::string cast(std::string_view value, const ColumnType& type) const;
    /// NULL for text that is no such value.
    virtual std::string tryCast(std::string_view text, const ColumnType& type) const;
    /// The instant that ISO 8601 text stands for: without an offset, in the session's zone.
    virtual std::string instantOf(std::string_view text) const;
    virtual std::string isNaN(std::string_view number) const;
    /// Whether the regular expression matches anywhere in the text.
    virtual std::string matches(std::string_view text, std::string_view regex) const;
    /// Milliseconds since 1970, held to the years 1 to 9999.
    virtual std::string epochMillis(std::string_view instant) const;
    /// One value that is equal for equal values, and seldom for others.
    virtual std::string digest(std::span<const std::string> values) const;
    /// An aggregate: how many of the integers from `low` to `high` the value takes, for a span so short that
    /// it may be counted with a bit for each.
    virtual std::string countTaken(std::string_view integer, std::int64_t low, std::int64_t high) const;

    /// Whether NOT IN stays fast over a subquery of any size. If not, NOT EXISTS is the better way to ask.
    virtual bool hashesNotIn() const { return true; }

    std::vector<std::string_view> statements(std::string_view sql) const {
        return splitSqlStatements(lex(sql));
    }
    std::string quoteString(std::string_view text) const { return "'" + escapeString(text) + "'"; }
    std::string quoteTable(const TableName& table) const;
};

const Dialect& standardDialect();

} // namespace penstock
