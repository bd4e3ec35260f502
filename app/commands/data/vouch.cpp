#include "app/commands/commands.h"
#include "app/connections.h"
#include "app/output/console.h"
#include "app/served_tables.h"
#include "core/model/text.h"
#include "core/project/clusters.h"
#include "core/project/project.h"
#include "plugins/api/table_marks.h"

#include <algorithm>

namespace penstock {

Result<void> vouchCommand(const Options& options) {
    const ProjectLayout& layout = options.target.layout;
    const ProjectSettings project = TRY(Project::loadSettings(layout, findExtensions));
    ServedTable table = TRY(currentServedTable(project, options.table));
    const auto clusters = clustersOf(project, table.store);
    if (!options.to.empty()) {
        if (!std::ranges::contains(clusters, options.to)) {
            return invalid("{} has no cluster {}{}", table.store, excerpt(options.to),
                           suggestion(options.to, clusters));
        }
        table.cluster = options.to;
    }
    Connections connections(project, {}, std::nullopt, {});
    const auto rows = TRY(TRY(connections.rowStore(table.store))->open(table));
    const Deadline deadline = deadlineIn(std::chrono::seconds(30));
    if (clusters.size() > 1) {
        TRY(resultOf<void>([&](const auto& done) { rows->mark(true, deadline, done); }));
    } else if (rows->traits().needsMark) {
        TRY(markWhole(*rows, layout.stateFolder(), table, deadline));
    } else {
        return invalid("{} is in {}, which needs no vouching for", table.name, table.store);
    }
    return printResult(fmt::format("{} counts as whole{}: a key that it lacks is a 404 again\n", table.name,
                                   clusters.empty() ? "" : " on " + table.cluster));
}

} // namespace penstock
