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

std::string Dialect::cast(std::string_view value, const ColumnType& type) const {
    return fmt::format("CAST({} AS {})", value, type.name());
}

std::string Dialect::tryCast(std::string_view text, const ColumnType& type) const {
    return "TRY_" + cast(text, type);
}

std::string Dialect::instantOf(std::string_view text) const {
    return cast(text, {ColumnType::Kind::TimestampTz});
}

std::string Dialect::isNaN(std::string_view number) const {
    return fmt::format("isnan({})", number);
}

std::string Dialect::matches(std::string_view text, std::string_view regex) const {
    return fmt::format("regexp_matches({}, {})", text, quoteString(regex));
}

std::string Dialect::epochMillis(std::string_view instant) const {
    return fmt::format("epoch_ms(least(greatest({}, TIMESTAMPTZ '0001-01-02'), TIMESTAMPTZ '9999-12-31'))",
                       instant);
}

std::string Dialect::digest(std::span<const std::string> values) const {
    return fmt::format("hash({})", join(values, ", "));
}

std::string Dialect::countTaken(std::string_view integer, std::int64_t low, std::int64_t high) const {
    return fmt::format("coalesce(bit_count(bitstring_agg(CASE WHEN {0} BETWEEN {1} AND {2} THEN "
                       "CAST({0} AS BIGINT) END, CAST({1} AS BIGINT), CAST({2} AS BIGINT))), 0)",
                       integer, low, high);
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
