#include "app/commands/actions/steps.h"
#include "app/output/console.h"
#include "scheduler/process/ownership.h"

namespace penstock {

Result<void> cancelCommand(const Options& options) {
    if ((options.run == 0) == (options.backfill == 0)) {
        return invalid("cancel takes either a run's number or --backfill NUMBER");
    }
    const std::string number = std::to_string(options.run + options.backfill);
    const auto client = TRY(Client::open(options.target, Client::Purpose::Write));
    const auto findUnfinished = [&]() -> Result<std::optional<Json>> {
        if (options.run != 0) {
            const Json run = TRY(client->get({"runs", number, "progress"}));
            return run.as_object().contains("ended") ? std::nullopt : std::optional(run);
        }
        for (const char* state : {"running", "waiting"}) {
            if (const auto runs =
                    TRY(client->list({"runs"}, {{"backfill", number}, {"state", state}}, "before", 1));
                !runs.empty()) {
                return std::optional(runs.front());
            }
        }
        return std::nullopt;
    };
    const auto run = TRY(findUnfinished());
    const bool isAttached = run && !client->isDaemon() && run->as_object().contains("attached");
    if (isAttached && options.run != 0 && run->as_object().contains("backfill")) {
        return refuse(
            "without a daemon, a backfill can only be cancelled whole: penstock cancel --backfill {}",
            toText(run->at("backfill")));
    }
    if (isAttached && interruptHolder(options.target.layout, stringAt(*run, "pipeline"))) {
        printNote("asked the command that is running it to stop\n");
    } else {
        if (run) {
            TRY(client->takeOn(stringAt(*run, "pipeline"), [&](const RunRecord& other) {
                return options.run != 0 ? other.context.id == options.run
                                        : other.backfill == options.backfill;
            }));
        }
        TRY(client->post({options.run != 0 ? "runs" : "backfills", number, "cancel"}));
    }
    while (TRY(findUnfinished())) {
        TRY(client->pass(Duration(20)));
    }
    if (options.run != 0) {
        return printRun(TRY(client->get({"runs", number})), options);
    }
    return printResult(options.json ? toText(JsonObject{{"backfill", options.backfill}}) + "\n"
                                    : fmt::format("backfill {} is cancelled\n", number));
}

} // namespace penstock
