#include "app/commands/commands.h"
#include "app/connections.h"
#include "app/output/console.h"
#include "app/output/run_progress.h"
#include "app/output/run_text.h"
#include "core/model/run_json.h"
#include "core/project/reading/yaml.h"
#include "scheduler/pipeline_lock.h"

#include <csignal>

namespace penstock {
namespace {

Result<RunRequest> requestFrom(const RunOptions& options) {
    RunRequest request{TRY(options.given.parsedDate())};
    request.params = TRY(options.given.parsedParams());
    for (const std::string& name : options.allow) {
        const auto guard = fromName<Guard>(name);
        if (!guard) {
            return invalid("--allow: there is no guard {}{}", excerpt(name),
                           suggestion(name, allNames<Guard>()));
        }
        request.allowed.insert(*guard);
    }
    return request;
}

} // namespace

Result<std::optional<Date>> DateAndParams::parsedDate() const {
    if (!date) {
        return std::nullopt;
    }
    return TRY(parseDate(*date).within("--date"));
}

Result<Params> DateAndParams::parsedParams() const {
    Params parsed;
    for (const std::string& text : params) {
        TRY(requirePlainText(text).within("--param"));
        const auto equals = text.find('=');
        if (equals == std::string::npos) {
            return invalid("--param takes NAME=VALUE, not {}", excerpt(text));
        }
        parsed[text.substr(0, equals)] = text.substr(equals + 1);
    }
    return parsed;
}

Result<void> runCommand(const ProjectLayout& layout, const RunOptions& options) {
    const Project project = TRY(Project::load(layout, findExtensions));
    const auto pipeline = TRY(project.pipeline(options.pipeline));
    const RunContext context = TRY(pipeline->runByHand(TRY(requestFrom(options)), currentInstant()));
    if (isInsideRunOf(layout, pipeline->name)) {
        return invalid("a task of {0} cannot run {0}, which would wait for that task for ever",
                       pipeline->name);
    }
    // A reader of the progress that goes away, such as `head`, must not take the run with it.
    std::ignore = std::signal(SIGPIPE, SIG_IGN);

    State state = TRY(State::open(layout.stateFile()));
    const FileLock lock = TRY(lockPipeline(layout, state, pipeline->name, [&] {
        printNote(fmt::format("waiting for another run of {} to end\n", pipeline->name));
    }));
    Launcher launcher(project, std::filesystem::read_symlink("/proc/self/exe"), lock);
    RunProgress progress(layout, *pipeline);
    const RunRecord run = TRY(runToEnd(context, pipeline, project.settings, state, launcher, progress));

    TRY(printResult((options.json ? toText(toJson(run)) : runSummary(run)) + "\n"));
    return run.state == RunState::Succeeded ? Result<void>() : Failure(Error{});
}

} // namespace penstock
