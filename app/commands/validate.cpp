#include "app/commands/commands.h"
#include "app/connections.h"
#include "app/output/console.h"
#include "core/model/json.h"
#include "core/project/project.h"

namespace penstock {

Result<void> validateCommand(const ProjectLayout& layout, const ValidateOptions& options) {
    const Project project = TRY(Project::load(layout, findExtensions));
    const auto problems = project.allProblems();
    if (options.json) {
        JsonArray list;
        for (const auto& [file, line, message] : problems) {
            list.push_back(JsonObject{{"file", file}, {"line", line}, {"message", message}});
        }
        TRY(printResult(toText(JsonObject{{"valid", problems.empty()}, {"problems", list}}) + "\n"));
    } else if (problems.empty()) {
        TRY(printResult(fmt::format("no mistakes in penstock.yaml and {}\n",
                                    counted(std::ssize(project.pipelines), "pipeline"))));
    }
    return failOnAny(problems);
}

} // namespace penstock
