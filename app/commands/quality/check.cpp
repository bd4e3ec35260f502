#include "app/commands/commands.h"
#include "app/connections.h"
#include "app/output/console.h"
#include "app/output/rule_text.h"
#include "app/worker/worker.h"
#include "core/model/run_json.h"
#include "core/model/secret_mask.h"
#include "core/project/project.h"
#include "scheduler/planning/run_edits.h"
#include "scheduler/process/command.h"

namespace penstock {

Result<void> checkCommand(const Options& options) {
    const Project project = TRY(Project::load(options.target.layout, findExtensions));
    TRY(failOnAny(project.settingsProblems()));
    TRY(failOnAny(project.problemsOf(options.pipeline)));
    if (!project.pipelines().contains(options.pipeline)) {
        return invalid("there is no pipeline {}{}", excerpt(options.pipeline),
                       suggestion(options.pipeline, keysOf(project.pipelines())));
    }
    const Pipeline& pipeline = *project.pipelines().at(options.pipeline);
    const std::size_t task = TRY(pipeline.checkNamed(options.task));
    // It writes nothing, so the guards on dates have nothing to guard.
    RunRequest request{TRY(options.given.parsedDate()), {}, {Guard::Older, Guard::Future}};
    request.params = TRY(options.given.parsedParams());
    RunRecord run{TRY(pipeline.runByHand(request, currentInstant()))};
    TRY(alignRun(run, pipeline));
    TRY(enterFolder(options.target.layout.folder));

    TaskReport report;
    const auto done = carryOut(WorkOrder::of({run, pipeline, task}), {}, report);
    report.message = done ? report.message : done.error().message;
    SecretMask mask(secretTexts(project.secrets(), project.settings()));
    report.rewriteTexts([&](std::string& text) { text = mask.apply(text); });
    const JsonObject json = merged({{"pipeline", pipeline.name},
                                    {"task", options.task},
                                    {"date", formatDate(run.context.date)},
                                    {"state", nameOf(done ? TaskState::Succeeded : TaskState::Failed)}},
                                   toJson(report));
    TRY(printResult(options.json
                        ? toText(json) + "\n"
                        : ruleTable(json) + badRowsText(json) + printableLines(report.message) + "\n"));
    return done ? Result<void>()
                : fail(done.error().kind == Error::Kind::Unreachable ? Error::Kind::Unreachable
                                                                     : Error::Kind::Failed,
                       "");
}

} // namespace penstock
