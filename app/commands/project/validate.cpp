#include "app/api/call.h"
#include "app/commands/commands.h"
#include "app/connections.h"
#include "app/output/console.h"
#include "core/model/json.h"
#include "core/project/project.h"

namespace penstock {

Result<void> validateCommand(const Options& options) {
    const ProjectLayout& layout = options.target.layout;
    const Project project = TRY(Project::load(layout, findExtensions));
    const auto problems = project.allProblems();
    if (options.json) {
        TRY(printResult(toText(JsonObject{{"valid", problems.empty()}, {"problems", toJson(problems)}}) +
                        "\n"));
    } else if (problems.empty()) {
        TRY(printResult(fmt::format("no mistakes in penstock.yaml and {}\n",
                                    counted(std::ssize(project.pipelines()), "pipeline"))));
    }
    return failOnAny(problems);
}

} // namespace penstock
