#include "app/api/routes.h"
#include "core/model/run_json.h"
#include "monitor/raising/forecast.h"
#include "scheduler/planning/run_edits.h"

#include <fcntl.h>
#include <ranges>
#include <unistd.h>

namespace penstock::routes {
namespace {

JsonObject summaryWith(const RunRecord& run, const Tally& tally, const Call& call) {
    JsonObject json = toJson(run);
    json["tally"] = toJson(tally);
    if (run.state == RunState::Waiting) {
        json["waiting_for"] = call.scheduler.whyWaiting(run);
    }
    return json;
}

Answer replyToAction(const Call& call, const std::function<Result<JsonObject>(RunId)>& act) {
    const RunId id = TRY(call.number("run"));
    const auto lastEvent = TRY(call.state.journal().lastEventId());
    JsonObject more = TRY(act(id));
    more["after_event"] = lastEvent;
    return reply(merged(TRY(detailsOf(id, call)), more));
}

/// The tasks that are left to run once `edit` is made to a copy of the run.
Answer preview(const Call& call, const std::function<Result<void>(RunRecord&)>& edit) {
    RunRecord run = TRY(findRun(TRY(call.number("run")), call));
    TRY(edit(run));
    JsonArray tasks;
    for (const TaskRecord& task : run.tasks) {
        if (!hasEnded(task.state)) {
            tasks.emplace_back(task.name);
        }
    }
    return reply(JsonObject{{"date", formatDate(run.context.date)}, {"tasks", std::move(tasks)}});
}

// A gate run again by itself would judge whatever its table holds by now.
Result<std::vector<std::string>> startsOfRetry(const Call& call) {
    auto starts = call.body["from"].texts();
    std::erase(starts, "");
    const RunRecord run = TRY(call.state.runs().find(TRY(call.number("run"))));
    if (call.body["rebuild"].boolean() != true || run.definition.empty()) {
        return starts;
    }
    const PipelinePtr pipeline = TRY(call.scheduler.pipelineOf(run));
    std::vector<std::string> builders;
    std::vector<std::string> unfinished;
    for (const auto& [position, task] : std::views::enumerate(run.tasks)) {
        const bool isStart = starts.empty() || std::ranges::contains(starts, task.name);
        if (const auto builder = isStart && task.state == TaskState::Failed
                                     ? builderOf(*pipeline, run, position)
                                     : std::nullopt) {
            builders.push_back(run.tasks[*builder].name);
        }
        if (task.state == TaskState::Failed || task.state == TaskState::Cancelled ||
            task.state == TaskState::Retrying) {
            unfinished.push_back(task.name);
        }
    }
    if (!builders.empty()) {
        builders.append_range(starts.empty() ? unfinished : starts);
    }
    return builders.empty() ? starts : builders;
}

Result<void> addForecast(const RunRecord& run, Forecaster& forecaster, const Call& call, JsonObject& json) {
    const RunContext& context = run.context;
    if (const auto end = TRY(forecaster.endOf(context.id)); end > call.actor.now) {
        json["expected_end"] = formatInstant(*end, context.zone);
    }
    if (const auto pipeline = call.scheduler.pipeline(context.pipeline);
        pipeline && (*pipeline)->deadline && run.trigger != Trigger::Backfill) {
        const Instant due = (*pipeline)->deadline->forSlot(context.slot, context.zone);
        putIfSet(json, "deadline",
                 run.trigger == Trigger::Schedule || due >= run.created ? formatInstant(due, context.zone)
                                                                        : "");
    }
    return {};
}

} // namespace

Result<RunRecord> findRun(RunId id, const Call& call) {
    RunRecord run = TRY(call.state.runs().find(id));
    if (const auto pipeline = call.scheduler.pipeline(run.context.pipeline);
        pipeline && run.definition.empty()) {
        for (const TaskSpec& task : (*pipeline)->tasks()) {
            run.tasks.push_back({task.name, hasEnded(run.state) ? TaskState::Cancelled : TaskState::Waiting});
        }
    }
    return run;
}

Result<JsonObject> summaryOf(const RunRecord& run, const Call& call) {
    return summaryWith(run, TRY(call.state.runs().tally(run.context.id)), call);
}

Result<JsonObject> detailsOf(RunId id, const Call& call) {
    const RunRecord run = TRY(findRun(id, call));
    JsonObject json = summaryWith(run, run.tally(), call);
    const auto reasons = run.state == RunState::Running
                             ? TRY(call.scheduler.whyTasksWait(run, call.actor.now))
                             : std::vector(run.tasks.size(), stringOrEmpty(json, "waiting_for"));
    auto& tasks = json["tasks"].emplace_object();
    for (std::size_t i = 0; i < run.tasks.size(); ++i) {
        JsonObject task = toJson(run.tasks[i], run.context.zone);
        if (!reasons[i].empty() && !hasEnded(run.tasks[i].state)) {
            task["waiting_for"] = reasons[i];
        }
        tasks.emplace(run.tasks[i].name, std::move(task));
    }
    return json;
}

Answer listRuns(const Call& call) {
    RunFilter filter{.pipeline = call.query("pipeline")};
    filter.backfill = TRY(call.number("backfill"));
    filter.before = TRY(call.number("before", INT64_MAX));
    filter.limit = TRY(call.limit());
    if (!call.query("state").empty()) {
        filter.state = TRY(choice<RunState>("state", call.query("state")));
    }
    if (!call.query("date").empty()) {
        filter.date = TRY(parseDate(call.query("date")));
    }
    Forecaster::UsualByRun usual;
    Forecaster forecaster(call.state, call.scheduler, usual, call.actor.now);
    JsonArray items;
    for (const RunRecord& run : TRY(call.state.runs().list(filter))) {
        items.push_back(
            TRY(call.query("tasks") == "true" ? detailsOf(run.context.id, call) : summaryOf(run, call)));
        if (call.query("forecast") == "true" && !hasEnded(run.state)) {
            TRY(addForecast(run, forecaster, call, items.back().as_object()));
        }
    }
    return page(std::move(items), filter.limit, "run");
}

Answer getRun(const Call& call) {
    return reply(TRY(detailsOf(TRY(call.number("run")), call)));
}

Answer getProgress(const Call& call) {
    const RunId id = TRY(call.number("run"));
    const RunRecord run = TRY(call.state.runs().outline(id));
    JsonObject json = TRY(summaryOf(run, call));
    auto& tasks = json["tasks"].emplace_object();
    for (const TaskRecord& task : TRY(call.state.runs().liveTasks(id))) {
        const AttemptId attempt{id, task.name, task.attempts};
        tasks.emplace(task.name,
                      merged(toJson(task, run.context.zone), {{"progress", progressOf(attempt, call)}}));
    }
    return reply(std::move(json));
}

Answer cancelRun(const Call& call) {
    if (isDryRun(call)) {
        return preview(call, [](RunRecord& /*run*/) { return Result<void>(); });
    }
    return replyToAction(call, [&](RunId id) -> Result<JsonObject> {
        TRY(call.scheduler.cancel(id, call.actor));
        return JsonObject();
    });
}

Answer cancelBackfill(const Call& call) {
    const auto id = TRY(call.number("backfill"));
    TRY(call.scheduler.cancelBackfill(id, call.actor));
    return reply(JsonObject{{"backfill", id}});
}

Answer retry(const Call& call) {
    const auto from = TRY(startsOfRetry(call));
    if (isDryRun(call)) {
        return preview(call, [&](RunRecord& run) -> Result<void> {
            const PipelinePtr pipeline = TRY(call.scheduler.pipeline(run.context.pipeline));
            TRY(alignRun(run, *pipeline));
            TRY(reopenTasks(run, *pipeline, from,
                            isFolder(call.project.settings().layout().runScratch(run.context.id))));
            return {};
        });
    }
    return replyToAction(call, [&](RunId id) -> Result<JsonObject> {
        const auto count =
            TRY(call.scheduler.retry(id, from, TRY(runRequestOf(call.body)).allowed, call.actor));
        return JsonObject{{"reopened", count}};
    });
}

Answer mark(const Call& call) {
    const auto state = TRY(choice<TaskState>("state", call.body["state"].text));
    if (isDryRun(call)) {
        return preview(call, [&](RunRecord& run) -> Result<void> {
            if (run.definition.empty()) {
                return refuse("run {} has not begun", run.context.id);
            }
            TRY(markTask(run, *TRY(call.scheduler.pipelineOf(run)), call.names.at("task"), state, {}));
            return {};
        });
    }
    return replyToAction(call, [&](RunId id) -> Result<JsonObject> {
        TRY(call.scheduler.mark(id, call.names.at("task"), state, call.body["reason"].text, call.actor));
        return JsonObject();
    });
}

} // namespace penstock::routes
