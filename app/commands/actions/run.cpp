#include "app/commands/actions/follow.h"
#include "app/commands/actions/steps.h"
#include "app/commands/commands.h"
#include "app/output/console.h"
#include "app/output/run_text.h"
#include "core/model/text.h"

namespace penstock {
namespace {

Result<void> printOutcome(const Json& run, const Options& options) {
    TRY(printRun(run, options));
    return stringAt(run, "state") == "succeeded" ? Result<void>() : Failure(Error{});
}

// Takes on the pipeline of the run that the options name.
Result<std::unique_ptr<Client>> openForRun(const Options& options, const Client::Scope& scope) {
    auto client = TRY(Client::open(options.target, Client::Purpose::Write));
    const Json run = TRY(client->get({"runs", std::to_string(options.run), "progress"}));
    if (!client->isDaemon() && run.as_object().contains("attached") &&
        !run.as_object().contains("cancelling")) {
        return refuse("another command is running run {}, and without a daemon it can only be cancelled",
                      options.run);
    }
    TRY(client->takeOn(stringAt(run, "pipeline"), scope));
    return client;
}

Client::Scope begunOr(RunId id) {
    return [id](const RunRecord& run) { return hasBegun(run) || run.context.id == id; };
}

} // namespace

Result<void> runCommand(const Options& options) {
    const JsonObject body = TRY(options.given.toBody());
    const auto client = TRY(Client::open(options.target, Client::Purpose::Write));
    TRY(takeOnNamed(*client, options.pipeline));
    const StopSignals signals = TRY(captureInterrupts());
    const Json started = TRY(client->post({"pipelines", options.pipeline, "runs"}, body));
    warnOfProblems(started);
    return printOutcome(TRY(followRun(*client, started, signals)), options);
}

Result<void> triggerCommand(const Options& options) {
    const JsonObject body = TRY(options.given.toBody());
    const auto client = TRY(Client::open(options.target, Client::Purpose::Read));
    if (!client->isDaemon()) {
        TRY(client->get({"pipelines", options.pipeline}, {{"tasks", "false"}}));
        return needsDaemon("trigger", "`penstock run`");
    }
    const Json started = TRY(client->post({"pipelines", options.pipeline, "runs"}, body));
    warnOfProblems(started);
    return printRun(started, options);
}

Result<void> retryCommand(const Options& options) {
    JsonObject body = TRY(options.given.toBody());
    body["from"] = options.from;
    const auto client = TRY(openForRun(options, begunOr(options.run)));
    if (options.waits == false && !client->isDaemon()) {
        return needsDaemon("retry --no-wait", "`retry` alone");
    }
    const StopSignals signals = TRY(captureInterrupts());
    const Json reopened = TRY(client->post({"runs", std::to_string(options.run), "retry"}, body));
    if (reopened.at("reopened") == 0) {
        printNote(fmt::format(
            "run {} has no failed task to run again; --from TASK runs a task again all the same\n",
            options.run));
    }
    return options.waits == false ? printRun(reopened, options)
                                  : printOutcome(TRY(followRun(*client, reopened, signals)), options);
}

Result<void> markCommand(const Options& options) {
    const auto client = TRY(openForRun(options, begunOr(options.run)));
    const StopSignals signals = TRY(captureInterrupts());
    const Json marked = TRY(client->post({"runs", std::to_string(options.run), "tasks", options.task, "mark"},
                                         {{"state", options.state}, {"reason", options.reason}}));
    return printRun(client->isDaemon() ? marked : TRY(followRun(*client, marked, signals)), options);
}

} // namespace penstock
