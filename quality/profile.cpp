#include "quality/profile.h"

#include "core/model/json.h"
#include "quality/measuring/conditions.h"
#include "quality/measuring/scan.h"

#include <cmath>

namespace penstock {
namespace {

using Kind = ColumnType::Kind;

constexpr std::int64_t mostListedValues = 12;
constexpr std::size_t longestListedValue = 40;

/// One column's share of a scan.
struct ColumnQuestions {
    ColumnQuestions(const TypedColumn& column, const CheckedRows& rows) {
        const std::string name = rows.quoted(column);
        const bool mayBeNaN = column.kind == Kind::Float || column.kind == Kind::Double;
        const std::string number =
            mayBeNaN ? fmt::format("CASE WHEN NOT {} THEN {} END", rows.dialect().isNaN(name), name) : name;
        values = countOfValues(name);
        distinct = countOfValues("DISTINCT " + rows.exact(column));
        ordered = countOfValues(number);
        if (column.kind && column.kind != Kind::Json) {
            // Not every engine has the least of truth values.
            const bool isText = column.kind == Kind::String || column.kind == Kind::Boolean;
            const std::string value = isText ? rows.dialect().cast(name, {}) : number;
            min = "min(" + value + ")";
            max = "max(" + value + ")";
        }
        if (holdsNumbers(column)) {
            mean = "avg(" + rows.dialect().cast(number, {Kind::Double}) + ")";
        }
    }

    std::string values, distinct, ordered, min, max, mean; ///< Empty where it makes no sense.
};

Result<void> addColumns(std::span<const TypedColumn> columns, const CheckedRows& rows,
                        TableProfile& profile) {
    Scan scan;
    for (const TypedColumn& column : columns) {
        const ColumnQuestions asked(column, rows);
        for (const std::string& sql :
             {asked.values, asked.distinct, asked.ordered, asked.min, asked.max, asked.mean}) {
            scan.add(sql.empty() ? countOfRows : sql);
        }
    }
    const Aggregates found = TRY(scan.run(rows)).at("");
    const auto text = [&](const std::string& sql) { return sql.empty() ? std::nullopt : found.text(sql); };
    profile.rows = found.count(countOfRows);
    for (const TypedColumn& column : columns) {
        const ColumnQuestions asked(column, rows);
        const auto values = found.count(asked.values);
        ColumnProfile& added = profile.columns.emplace_back(ColumnProfile{
            column, profile.rows - values, found.count(asked.distinct), values - found.count(asked.ordered),
            text(asked.min), text(asked.max), parseNumber<double>(text(asked.mean).value_or(""))});
        constexpr int fewestRepeats = 10;
        if (column.kind == Kind::String && added.distinct <= mostListedValues &&
            values >= added.distinct * fewestRepeats) {
            for (const TextRow& row :
                 TRY(rows.ask(fmt::format("SELECT DISTINCT {0} FROM {1} WHERE {0} IS NOT NULL ORDER BY 1",
                                          rows.exact(column), rows.from())))) {
                added.values.push_back(row.at(0).value());
            }
        }
    }
    return {};
}

// A JSON string is YAML too, once it has none of the characters that YAML takes for line breaks or forbids.
std::string yamlText(const std::string& text) {
    const bool isBare =
        !text.empty() && !isDigit(text.front()) && !equalsIgnoringCase(text, "null") &&
        std::ranges::all_of(text, [](char c) { return isLetter(c) || isDigit(c) || c == '_'; });
    return isBare ? text : replaceAll(replaceAll(toText(Json(text)), "\x7f", "\\x7f"), "\u0085", "\\u0085");
}

void suggestFor(const ColumnProfile& profile, std::int64_t rows, std::vector<std::string>& rules) {
    const std::string name = yamlText(profile.column.name);
    const std::int64_t values = rows - profile.nulls;
    const auto percent =
        static_cast<int>(std::ceil(200.0 * static_cast<double>(profile.nulls) / static_cast<double>(rows)));
    if (percent < 100) {
        rules.push_back(fmt::format("null_rate: {{column: {}, max: {}%}}", name, percent));
    }
    const bool mayBeKey = profile.column.kind == Kind::Integer || profile.column.kind == Kind::String ||
                          profile.column.type == "UUID";
    if (mayBeKey && profile.distinct == rows && rows > 1) {
        rules.push_back(fmt::format("unique: {{columns: [{}]}}", name));
    }
    if (!profile.values.empty() && std::ranges::all_of(profile.values, [](auto& value) {
            return value.size() <= longestListedValue && value.find('\0') == std::string::npos;
        })) {
        std::vector<std::string> listed;
        std::ranges::transform(profile.values, std::back_inserter(listed), yamlText);
        rules.push_back(fmt::format("values: {{column: {}, in: [{}]}}", name, join(listed, ", ")));
    }
    if (values > 0 && holdsNumbers(profile.column) && profile.notNumbers == 0 &&
        !profile.min.value().starts_with('-')) {
        rules.push_back(fmt::format("range: {{column: {}, min: 0}}", name));
    }
}

} // namespace

Result<TableProfile> TableProfile::of(const CheckedRows& rows) {
    // Counting distinct values takes memory for each column, and a scan reads only the columns that it needs.
    constexpr std::size_t columnsPerScan = 8;
    TableProfile profile;
    for (std::size_t first = 0; first < rows.columns.size(); first += columnsPerScan) {
        TRY(addColumns(
            std::span(rows.columns).subspan(first, std::min(columnsPerScan, rows.columns.size() - first)),
            rows, profile));
    }
    return profile;
}

std::vector<std::string> TableProfile::suggestedRules() const {
    std::vector<std::string> types;
    for (const ColumnProfile& profile : columns) {
        types.push_back(yamlText(profile.column.name) + ": " + yamlText(toLower(profile.column.type)));
    }
    std::vector<std::string> rules{fmt::format("schema: {{columns: {{{}}}}}", join(types, ", ")),
                                   fmt::format("row_count: {{min: {}}}", std::max<std::int64_t>(rows / 2, 1)),
                                   "anomaly: {metric: row_count, severity: warn}"};
    for (auto profile = columns.begin(); rows > 0 && profile != columns.end(); ++profile) {
        suggestFor(*profile, rows, rules);
    }
    return rules;
}

} // namespace penstock
