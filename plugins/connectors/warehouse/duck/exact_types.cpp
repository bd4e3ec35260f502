#include "plugins/connectors/warehouse/duck/exact_types.h"

#include "core/data/dialect.h"
#include "core/model/text.h"

#include <algorithm>

namespace penstock {

std::string exactType(std::string_view type, Medium medium) {
    const std::string shortened = replaceAll(type, "TIME WITH TIME ZONE", "TIMETZ");
    const auto tokens = lexSql(shortened);
    std::string exact;
    for (auto token = tokens.begin(); token != tokens.end(); ++token) {
        // A struct's field name is followed by a space, and a type of one word never is.
        const bool isType = token + 1 == tokens.end() || (token + 1)->isCode();
        if (isType && token->is("HUGEINT") && medium == Medium::Parquet) {
            exact += "DECIMAL(38,0)";
        } else if (isType && (token->is("UHUGEINT") || token->is("BIGNUM") || token->is("BIT") ||
                              token->is("TIMETZ"))) {
            exact += "VARCHAR";
        } else {
            exact += token->text;
        }
    }
    return exact;
}

std::string exactColumns(std::span<const DuckColumn> columns, Medium medium,
                         std::span<const std::string> omitted) {
    std::vector<std::string> items;
    for (std::size_t i = 0; i < columns.size(); ++i) {
        const auto& [name, type] = columns[i];
        if (std::ranges::any_of(
                omitted, [&](const auto& other) { return equalsIgnoringCase(other, columns[i].name); })) {
            continue;
        }
        std::string value = fmt::format("#{}", i + 1);
        if (const std::string exact = exactType(type, medium); exact != type) {
            value = fmt::format("CAST({} AS {})", value, exact);
        } else if (type == "INTERVAL" && medium == Medium::Parquet) {
            const auto message =
                fmt::format("column {} holds an interval that Parquet cannot keep: one below zero, finer "
                            "than a millisecond, or of over 1,000 hours; store epoch(…) or text",
                            name);
            value = fmt::format("CASE WHEN microsecond({0}) % 1000 <> 0 OR hour({0}) > 1000 OR "
                                "contains({0}::VARCHAR, '-') THEN error({1}) ELSE {0} END",
                                value, standardDialect().quoteString(message));
        }
        items.push_back(value + " AS " + standardDialect().quoteName(name));
    }
    return join(items, ", ");
}

} // namespace penstock
