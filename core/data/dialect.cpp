#include "core/data/dialect.h"

#include "core/model/text.h"

namespace penstock {

std::string Dialect::escapeString(std::string_view text) const {
    return replaceAll(text, "'", "''");
}

std::string Dialect::escapeName(std::string_view text) const {
    return replaceAll(text, "\"", "\"\"");
}

std::string Dialect::quoteName(std::string_view name) const {
    return '"' + escapeName(name) + '"';
}

std::string Dialect::literal(const SqlValue& value) const {
    switch (value.type) {
    case SqlValue::Type::Integer:
        return fmt::format("CAST({} AS BIGINT)", quoteString(value.text));
    case SqlValue::Type::Date:
        return "DATE " + quoteString(value.text);
    case SqlValue::Type::Instant:
        return "TIMESTAMP WITH TIME ZONE " + quoteString(value.text);
    case SqlValue::Type::String:
        break;
    }
    return quoteString(value.text);
}

std::string Dialect::quoteTable(const TableName& table) const {
    return table.schema.empty() ? quoteName(table.name)
                                : quoteName(table.schema) + "." + quoteName(table.name);
}

const Dialect& standardDialect() {
    static const Dialect dialect;
    return dialect;
}

} // namespace penstock
