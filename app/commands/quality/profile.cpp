#include "quality/profile.h"

#include "app/commands/commands.h"
#include "app/connections.h"
#include "app/output/console.h"
#include "app/output/text_table.h"
#include "core/model/json_fields.h"
#include "core/model/limit.h"
#include "core/project/project.h"

#include <cmath>

namespace penstock {
namespace {

std::string profileJson(const TableProfile& profile, const std::string& table) {
    JsonArray columns;
    for (const ColumnProfile& column : profile.columns) {
        JsonObject json{{"column", column.column.name},
                        {"type", toLower(column.column.type)},
                        {"nulls", column.nulls},
                        {"distinct", column.distinct}};
        putIfSet(json, "nan", column.notNumbers > 0 ? std::optional(column.notNumbers) : std::nullopt);
        putIfSet(json, "min", column.min);
        putIfSet(json, "max", column.max);
        putIfSet(json, "mean", std::isfinite(column.mean.value_or(0)) ? column.mean : std::nullopt);
        columns.push_back(std::move(json));
    }
    const auto rules = profile.suggestedRules();
    return toText(JsonObject{{"table", table},
                             {"rows", profile.rows},
                             {"columns", std::move(columns)},
                             {"rules", JsonArray(rules.begin(), rules.end())}}) +
           "\n";
}

std::string profileText(const TableProfile& profile, const std::string& table) {
    constexpr std::size_t longestValue = 30;
    TextTable columns({"COLUMN", "TYPE", "NULLS", "NULL RATE", "DISTINCT", "MIN", "MAX", "MEAN"},
                      {false, false, true, true, true, false, false, false});
    for (const ColumnProfile& column : profile.columns) {
        columns.add(
            {column.column.name, shortened(toLower(column.column.type), longestValue), grouped(column.nulls),
             profile.rows > 0 ? formatShare(column.nulls, profile.rows) : "", grouped(column.distinct),
             shortened(column.min.value_or(""), longestValue),
             shortened(column.max.value_or(""), longestValue),
             (column.mean ? fmt::format("{:.7g}", *column.mean) : "") +
                 (column.notNumbers > 0 ? fmt::format(" ({} NaN)", grouped(column.notNumbers)) : "")});
    }
    return fmt::format(
        "{}: {}\n{}\n# Suggested from these rows alone; keep what should always hold.\nrules:\n  - {}\n",
        table, counted(profile.rows, "row"), columns.take(), join(profile.suggestedRules(), "\n  - "));
}

} // namespace

Result<void> profileCommand(const Options& options) {
    const ProjectSettings project = TRY(Project::loadSettings(options.target.layout, findExtensions));
    const TableName table = TRY(TableName::parse(options.table));
    const TemplateValues values = TRY(options.given.templateValues(project.zone()));
    TRY(enterFolder(options.target.layout.folder));
    Connections connections(project, values, std::nullopt, {});
    SqlEngine& engine = *TRY(connections.sqlEngine(options.connection));
    const std::string where = TRY(renderSql(options.where, values, engine.dialect()));
    const TableProfile profile =
        TRY(TableProfile::of(TRY(CheckedRows::open(engine, engine.dialect().quoteTable(table), where))));
    TRY(engine.versionsRead());
    return printResult((options.json ? profileJson : profileText)(profile, table.text()));
}

} // namespace penstock
