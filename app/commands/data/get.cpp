#include "app/commands/commands.h"
#include "app/connections.h"
#include "app/output/console.h"
#include "app/served_tables.h"
#include "core/data/row_picker.h"
#include "core/model/text.h"
#include "core/project/project.h"
#include "plugins/api/row_calls.h"
#include "plugins/api/table_marks.h"

namespace penstock {

Result<void> getCommand(const Options& options) {
    const ProjectLayout& layout = options.target.layout;
    const ProjectSettings project = TRY(Project::loadSettings(layout, findExtensions));
    ServedTable table = TRY(currentServedTable(project, options.table));
    table.needsMark = table.needsMark && hasMarkReceipt(layout.stateFolder(), table);
    Connections connections(project, {}, std::nullopt, {});
    const auto rows = TRY(TRY(connections.rowStore(table.store))->openForServing(table));
    const auto values = getRows(*rows, {options.key}, deadlineIn(std::chrono::seconds(10)));
    if (!values && values.error().kind == Error::Kind::NotFound &&
        (table.needsMark || !table.cluster.empty())) {
        return fail(Error::Kind::Unreachable, "{}", values.error().message);
    }
    const auto value = TRY(values).at(0);
    if (!value) {
        return options.isNullIfMissing
                   ? printResult("null\n")
                   : fail("{} has no row with the key {}", table.name, excerpt(options.key));
    }
    std::string picked;
    TRY(RowPicker(options.columns, table.key).append(options.key, *value, picked));
    return printResult((options.columns.empty() ? *value : picked) + "\n");
}

} // namespace penstock
