#include "app/commands/commands.h"
#include "app/connections.h"
#include "app/output/console.h"
#include "core/model/json.h"
#include "core/project/project.h"

namespace penstock {
namespace {

// A stored row leaves out its key columns. They are taken from the key, unless that divides in more than one
// way.
Result<JsonObject> pick(const JsonObject& row, const ServedTable& table, const Options& options) {
    const auto parts =
        table.key.size() == 1 ? std::vector<std::string_view>{options.key} : split(options.key, '_');
    JsonObject picked;
    for (const std::string& column : options.columns) {
        const auto part = std::ranges::find_if(
            table.key, [&](const std::string& name) { return equalsIgnoringCase(name, column); });
        const auto* stored = std::ranges::find_if(
            row, [&](const auto& entry) { return equalsIgnoringCase(entry.key(), column); });
        if (row.contains(column) || part == table.key.end()) {
            picked[column] = row.contains(column)  ? row.at(column)
                             : stored != row.end() ? stored->value()
                                                   : Json();
        } else if (parts.size() == table.key.size()) {
            picked[column] = parts[part - table.key.begin()];
        } else {
            return invalid("{} is part of the key, and {} divides into parts in more than one way", column,
                           excerpt(options.key));
        }
    }
    return picked;
}

} // namespace

Result<void> getCommand(const Options& options) {
    const ProjectLayout& layout = options.target.layout;
    const ProjectSettings project = TRY(Project::loadSettings(layout, findExtensions));
    const ServedTable table = TRY(project.servedTable(options.table));
    Connections connections(project, {}, std::nullopt, {});
    const auto rows = TRY(TRY(connections.rowStore(table.store))->openForServing(table));

    Pending<RowTable::Values> values;
    rows->get({options.key}, deadlineIn(std::chrono::seconds(10)), values.done());
    const auto value = TRY(values.wait()).at(0);
    if (!value) {
        return fail("{} has no row with the key {}", table.name, excerpt(options.key));
    }
    JsonObject row = TRY(readJson(*value, [](const Json& json) {
                             return json.as_object();
                         }).within("the stored row is not a JSON object"));
    return printResult((options.columns.empty() ? *value : toText(TRY(pick(row, table, options)))) + "\n");
}

} // namespace penstock
