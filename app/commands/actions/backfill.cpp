#include "app/commands/actions/follow.h"
#include "app/commands/actions/steps.h"
#include "app/commands/commands.h"
#include "app/output/console.h"
#include "app/output/run_text.h"
#include "core/model/text.h"

namespace penstock {

Result<void> backfillCommand(const Options& options) {
    JsonObject body =
        merged(TRY(options.given.toBody()),
               {{"from", options.from}, {"to", options.to}, {"only", options.only}, {"dry_run", true}});
    if (options.parallel != 0) {
        body["parallel"] = options.parallel;
    }
    const ApiPath path{"pipelines", options.pipeline, "backfills"};
    const bool waits = options.waits == true && !options.isDryRun;
    const auto client =
        TRY(Client::open(options.target, waits ? Client::Purpose::Write : Client::Purpose::Read));
    if (!client->isDaemon() && !waits && !options.isDryRun) {
        TRY(client->post(path, body));
        return needsDaemon("a backfill", "--wait");
    }
    if (waits) {
        TRY(takeOnNamed(*client, options.pipeline));
    }
    const StopSignals signals = TRY(captureInterrupts());
    body["dry_run"] = options.isDryRun;
    Json backfill = TRY(client->post(path, body));
    warnOfProblems(backfill);
    JsonArray& runs = backfill.at("runs").as_array();
    const std::string number = toText(backfill.at("backfill"));
    std::string text = runs.empty() ? "there is nothing to run for those dates\n" : "";
    bool haveAllSucceeded = true;
    if (options.isDryRun) {
        for (const Json& run : runs) {
            text += fmt::format("{}  {}\n", stringAt(run, "date"), stringAt(run, "slot"));
        }
    } else if (!runs.empty()) {
        text = fmt::format("backfill {} of {}: {}, numbered {} to {}", number, options.pipeline,
                           counted(std::ssize(runs), "run"), toText(runs.front().at("run")),
                           toText(runs.back().at("run")));
        if (waits) {
            Followed followed{{}, backfill.at("after_event").as_int64(), {}, {"backfills", number, "cancel"}};
            followed.tasks = TRY(client->get({"pipelines", options.pipeline})).at("tasks");
            std::ranges::transform(runs, std::inserter(followed.runs, followed.runs.end()),
                                   [](const Json& run) { return run.at("run").as_int64(); });
            haveAllSucceeded = TRY(follow(*client, followed, signals));
            runs = TRY(client->list({"runs"}, {{"backfill", number}}, "before"));
            std::ranges::reverse(runs);
            std::map<std::string, std::int64_t> counts;
            std::ranges::for_each(runs, [&](const Json& run) { ++counts[stringAt(run, "state")]; });
            for (const auto& [state, count] : counts) {
                text += fmt::format("; {} {}", grouped(count), state);
            }
        }
        text += "\n";
    }
    const JsonObject json{
        {"pipeline", options.pipeline}, {"backfill", backfill.at("backfill")}, {"runs", runs}};
    TRY(printResult(options.json ? toText(json) + "\n" : text));
    return haveAllSucceeded ? Result<void>() : Failure(Error{});
}

} // namespace penstock
