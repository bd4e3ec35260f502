#pragma once

#include "core/data/sql_lexer.h"
#include "core/model/table_name.h"
#include "core/model/time.h"

namespace penstock {

/// A value that SQL must take as data, with its type.
struct SqlValue {
    enum class Type { String, Integer, Date, Instant };

    Type type = Type::String;
    std::string text; ///< Dates and instants in ISO 8601.
};

/// How an engine spells names and values. This base is standard SQL, as DuckDB and PostgreSQL take it.
class Dialect {
public:
    virtual ~Dialect() = default;

    virtual std::vector<SqlToken> lex(std::string_view sql) const { return lexSql(sql); }
    /// `text` as it must be written inside a string literal, or inside a quoted name.
    virtual std::string escapeString(std::string_view text) const;
    virtual std::string escapeName(std::string_view text) const;
    virtual std::string quoteName(std::string_view name) const;
    virtual std::string literal(const SqlValue& value) const;

    std::string quoteString(std::string_view text) const { return "'" + escapeString(text) + "'"; }
    std::string quoteTable(const TableName& table) const;
};

const Dialect& standardDialect();

} // namespace penstock
