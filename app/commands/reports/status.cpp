#include "app/commands/reports/find_run.h"
#include "app/output/console.h"
#include "app/output/rule_text.h"
#include "app/output/run_text.h"
#include "app/output/text_table.h"
#include "core/model/text.h"

namespace penstock {
namespace {

std::vector<std::string> runCells(const Json& run) {
    const std::string awaited = stringOrEmpty(run, "waiting_for");
    return {stringAt(run, "pipeline"),
            toText(run.at("run")),
            stringAt(run, "date"),
            stringAt(run, "state"),
            shortTime(stringOrEmpty(run, "started")),
            elapsedText(run),
            awaited.empty() ? taskTally(run) : "for " + awaited};
}

std::string taskTable(const Json& run) {
    TextTable table({"TASK", "STATE", "ATTEMPTS", "TIME", "MESSAGE"});
    for (const auto& [name, task] : run.at("tasks").as_object()) {
        std::string message(split(stringOrEmpty(task, "message"), '\n').front());
        if (const std::string awaited = stringOrEmpty(task, "waiting_for"); !awaited.empty()) {
            message += (message.empty() ? "waits for " : "; waits for ") + awaited;
        }
        table.add({std::string(name), stringAt(task, "state"), toText(task.at("attempts")), elapsedText(task),
                   message});
    }
    std::string text = table.take();
    for (const auto& [name, task] : run.at("tasks").as_object()) {
        text += badRowsText(task);
    }
    return text;
}

std::string nextText(const Json& pipeline) {
    const std::string next =
        pipeline.at("paused") == true ? "paused" : shortTime(stringOrEmpty(pipeline, "next_slot"));
    return pipeline.at("problems").as_array().empty() ? next : std::string(trimmed(next + " (has mistakes)"));
}

std::string overview(const JsonArray& pipelines) {
    TextTable table({"PIPELINE", "NEXT", "RUN", "DATE", "STATE", "STARTED", "TIME", "TASKS"});
    for (const Json& pipeline : pipelines) {
        const Json& run = pipeline.at("last_run");
        auto cells = run.is_null()
                         ? std::vector<std::string>{stringAt(pipeline, "pipeline"), "", "", "never run"}
                         : runCells(run);
        cells.insert(cells.begin() + 1, nextText(pipeline));
        table.add(std::move(cells));
    }
    return table.take();
}

std::string details(const Json& pipeline) {
    const Json& run = pipeline.at("last_run");
    const std::string schedule = stringOrEmpty(pipeline, "schedule");
    std::string text = schedule.empty() ? ""
                                        : fmt::format("schedule: {} ({}); next: {}\n", printable(schedule),
                                                      stringAt(pipeline, "timezone"), nextText(pipeline));
    return text + (run.is_null() ? stringAt(pipeline, "pipeline") + " has not run yet\n"
                                 : printable(runSummary(run)) + "\n" + taskTable(run));
}

// What keeps the schedules from being followed.
Result<void> noteFaults(Client& client, const JsonArray& pipelines) {
    const Json status = TRY(client.get({"status"}));
    printNote(problemLines(status.at("problems")));
    if (const std::string fault = stringOrEmpty(status, "fault"); !fault.empty()) {
        printNote(printable("no task can start until this clears: " + fault) + "\n");
    }
    if (!client.isDaemon() && std::ranges::any_of(pipelines, [](const Json& pipeline) {
            return pipeline.at("next_slot").is_string();
        })) {
        printNote("no daemon is running, so no schedule is followed\n");
    }
    return {};
}

} // namespace

Result<void> statusCommand(const Options& options) {
    const auto client = TRY(Client::open(options.target, Client::Purpose::Read));
    if (options.pipeline.empty()) {
        const JsonArray pipelines =
            TRY(client->list({"pipelines"}, {{"tasks", options.json ? "true" : "false"}}, "after"));
        TRY(printResult(options.json ? toText(pipelines) + "\n" : overview(pipelines)));
        return noteFaults(*client, pipelines);
    }
    Json pipeline = TRY(client->get({"pipelines", options.pipeline}));
    if (options.run != 0) {
        pipeline.at("last_run") = TRY(findRunOf(*client, options));
    }
    TRY(printResult(options.json ? toText(pipeline) + "\n" : details(pipeline)));
    return noteFaults(*client, JsonArray(1, pipeline));
}

Result<void> runsCommand(const Options& options) {
    const auto client = TRY(Client::open(options.target, Client::Purpose::Read));
    const HttpFields query{
        {"pipeline", options.pipeline}, {"state", options.state}, {"tasks", options.json ? "true" : "false"}};
    const JsonArray runs = TRY(client->list({"runs"}, query, "before", options.limitOr(20)));
    if (runs.empty()) {
        TRY(client->get({"pipelines", options.pipeline}, {{"tasks", "false"}}));
    }
    TextTable table({"PIPELINE", "RUN", "DATE", "STATE", "STARTED", "TIME", "TASKS"});
    for (const Json& run : runs) {
        table.add(runCells(run));
    }
    return printResult(options.json ? toText(runs) + "\n" : table.take());
}

} // namespace penstock
