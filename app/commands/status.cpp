#include "app/commands/commands.h"
#include "app/commands/history.h"
#include "app/output/console.h"
#include "app/output/run_text.h"
#include "app/output/text_table.h"
#include "core/model/run_json.h"

namespace penstock {
namespace {

TextTable runTable() {
    return TextTable({"PIPELINE", "RUN", "DATE", "STATE", "STARTED", "TIME", "TASKS"});
}

std::vector<std::string> runCells(const RunRecord& run) {
    return {run.context.pipeline,
            std::to_string(run.context.id),
            formatDate(run.context.date),
            std::string(nameOf(run.state)),
            cctz::format("%Y-%m-%d %H:%M:%S", run.started, run.context.zone),
            elapsedText(run.started, run.ended),
            taskTally(run)};
}

std::string taskTable(const RunRecord& run) {
    TextTable table({"TASK", "STATE", "ATTEMPTS", "TIME", "MESSAGE"});
    for (const TaskRecord& task : run.tasks) {
        const bool isTimeKnown = task.ended || task.state == TaskState::Running;
        table.add({task.name, std::string(nameOf(task.state)), std::to_string(task.attempts),
                   isTimeKnown ? elapsedText(task.started, task.ended) : "",
                   std::string(split(task.report.message, '\n').front())});
    }
    return table.take();
}

Json statusJson(const std::string& pipeline, std::span<const RunRecord> newest) {
    return JsonObject{{"pipeline", pipeline},
                      {"last_run", newest.empty() ? Json() : Json(toJson(newest.front()))}};
}

Result<void> printOne(History& history, const StatusOptions& options) {
    const auto newest = TRY(history.runs(options.pipeline, 1));
    if (options.json) {
        return printResult(toText(statusJson(options.pipeline, newest)) + "\n");
    }
    return printResult(newest.empty() ? options.pipeline + " has not run yet\n"
                                      : runSummary(newest.front()) + "\n" + taskTable(newest.front()));
}

} // namespace

Result<void> statusCommand(const ProjectLayout& layout, const StatusOptions& options) {
    History history = TRY(History::open(layout));
    if (!options.pipeline.empty()) {
        return printOne(history, options);
    }
    JsonArray list;
    TextTable table = runTable();
    for (const std::string& pipeline : history.pipelines()) {
        const auto newest = TRY(history.runs(pipeline, 1));
        if (options.json) {
            list.push_back(statusJson(pipeline, newest));
        } else {
            table.add(newest.empty() ? std::vector<std::string>{pipeline, "", "", "never run"}
                                     : runCells(newest.front()));
        }
    }
    return printResult(options.json ? toText(list) + "\n" : table.take());
}

Result<void> runsCommand(const ProjectLayout& layout, const RunsOptions& options) {
    JsonArray list;
    TextTable table = runTable();
    for (const RunRecord& run : TRY(TRY(History::open(layout)).runs(options.pipeline, options.limit))) {
        if (options.json) {
            list.push_back(toJson(run));
        } else {
            table.add(runCells(run));
        }
    }
    return printResult(options.json ? toText(list) + "\n" : table.take());
}

} // namespace penstock
