#include "app/commands/commands.h"
#include "app/connections.h"
#include "app/output/rows.h"
#include "core/project/project.h"

namespace penstock {

Result<void> queryCommand(const Options& options) {
    const ProjectLayout& layout = options.target.layout;
    const auto format = fromName<RowFormat>(options.format);
    if (!format) {
        return invalid("--format cannot be {}{}", excerpt(options.format),
                       suggestion(options.format, allNames<RowFormat>()));
    }
    const ProjectSettings project = TRY(Project::loadSettings(layout, findExtensions));
    TRY(enterFolder(layout.folder));
    Connections connections(project, TRY(options.given.templateValues(project.zone())), std::nullopt, {});
    SqlEngine& engine = *TRY(connections.sqlEngine(options.connection));
    TRY(printRows(*TRY(engine.query(options.sql)), *format));
    TRY(engine.versionsRead());
    return {};
}

} // namespace penstock
