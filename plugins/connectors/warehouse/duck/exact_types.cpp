#include "plugins/connectors/warehouse/duck/exact_types.h"

#include "core/data/dialect.h"
#include "core/model/text.h"
#include "plugins/connectors/warehouse/duck/type_parts.h"

#include <algorithm>

namespace penstock {
namespace {

// A condition that `value` has such an interval in it. Empty if its type has no intervals.
std::string hasLossyInterval(const std::string& value, std::string_view type, int depth) {
    if (type == "INTERVAL") {
        return fmt::format("microsecond({0}) % 1000 <> 0 OR hour({0}) > 1000 OR contains({0}::VARCHAR, '-')",
                           value);
    }
    using Kind = TypeParts::Kind;
    const auto [kind, parts] = TypeParts::of(type);
    std::vector<std::string> tests;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        const std::string part =
            kind == Kind::Struct ? fmt::format("struct_extract_at({}, {})", value, i + 1)
            : kind == Kind::Union
                ? fmt::format("union_extract({}, {})", value, standardDialect().quoteString(parts[i].name))
                : fmt::format("__element{}", depth);
        std::string test = hasLossyInterval(part, parts[i].type, depth + 1);
        if (test.empty()) {
            continue;
        }
        if (kind == Kind::List || kind == Kind::Map) {
            const char* toList = kind == Kind::List ? "" : i == 0 ? "map_keys" : "map_values";
            test =
                fmt::format("list_bool_or(list_transform({}({}), lambda {}: {}))", toList, value, part, test);
        }
        tests.push_back(std::move(test));
    }
    return join(tests, " OR ");
}

} // namespace

std::string exactType(std::string_view type, Medium medium) {
    const std::string shortened = replaceAll(type, "TIME WITH TIME ZONE", "TIMETZ");
    const auto tokens = lexSql(shortened);
    std::string exact;
    for (auto token = tokens.begin(); token != tokens.end(); ++token) {
        // A struct's field name is followed by a space, and a type of one word never is.
        const bool isType = token + 1 == tokens.end() || (token + 1)->isCode();
        const bool isText = token->is("UHUGEINT") || token->is("BIGNUM") || token->is("BIT") ||
                            token->is("TIMETZ") || token->is("GEOMETRY") ||
                            (medium == Medium::Scratch && (token->is("HUGEINT") || token->is("INTERVAL")));
        if (isType && token->is("HUGEINT") && medium == Medium::Parquet) {
            exact += "DECIMAL(38,0)";
        } else if (isType && token->is("VARIANT")) {
            exact += "JSON";
        } else if (isType && isText) {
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
        }
        items.push_back(value + " AS " + standardDialect().quoteName(name));
    }
    return join(items, ", ");
}

std::string intervalGuard(std::span<const DuckColumn> columns) {
    const Dialect& sql = standardDialect();
    std::string guard = "true";
    for (const auto& [name, type] : columns) {
        if (const std::string test = hasLossyInterval(sql.quoteName(name), type, 0); !test.empty()) {
            const auto message =
                fmt::format("column {} holds an interval that Parquet cannot keep: one below zero, finer "
                            "than a millisecond, or of over 1,000 hours; store epoch(…) or text",
                            name);
            guard +=
                fmt::format(" AND CASE WHEN {} THEN error({}) ELSE true END", test, sql.quoteString(message));
        }
    }
    return guard;
}

} // namespace penstock
