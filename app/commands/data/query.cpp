#include "app/commands/commands.h"
#include "app/connections.h"
#include "app/output/rows.h"
#include "core/project/project.h"

#include <unistd.h>

namespace penstock {

Result<void> queryCommand(const Options& options) {
    const ProjectLayout& layout = options.target.layout;
    const auto format = fromName<RowFormat>(options.format);
    if (!format) {
        return invalid("--format cannot be {}{}", excerpt(options.format),
                       suggestion(options.format, allNames<RowFormat>()));
    }
    const ProjectSettings project = TRY(Project::loadSettings(layout, findExtensions));
    if (::chdir(layout.folder.c_str()) != 0) {
        return fileFailure("enter", layout.folder);
    }

    RunContext moment;
    moment.zone = project.zone();
    moment.params = TRY(options.given.parsedParams());
    const auto date = TRY(options.given.parsedDate());
    moment.slot = date ? startOfDay(*date, moment.zone) : currentInstant();
    moment.date = dateAt(moment.slot, moment.zone);

    Connections connections(project, TemplateValues::of(moment), std::nullopt, {});
    SqlEngine& engine = *TRY(connections.sqlEngine(options.connection));
    TRY(printRows(*TRY(engine.query(options.sql)), *format));
    TRY(engine.versionsRead());
    return {};
}

} // namespace penstock
