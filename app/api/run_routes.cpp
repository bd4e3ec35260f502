#include "app/api/routes.h"
#include "core/model/run_json.h"
#include "scheduler/process/attempt_files.h"

#include <fcntl.h>
#include <unistd.h>

namespace penstock::routes {
namespace {

struct FoundTask {
    RunContext run;
    TaskRecord task;
};

// A run that has not begun shows the tasks that it would have if it began now.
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

Result<FoundTask> findTask(const Call& call) {
    RunRecord run = TRY(findRun(TRY(call.number("run")), call));
    const std::string& name = call.names.at("task");
    std::vector<std::string> names;
    for (TaskRecord& task : run.tasks) {
        if (task.name == name) {
            return FoundTask{std::move(run.context), std::move(task)};
        }
        names.push_back(task.name);
    }
    const auto item =
        std::ranges::find_if(names, [&](const std::string& other) { return other.starts_with(name + "["); });
    return fail(Error::Kind::NotFound, "run {} has no task {}{}", run.context.id, excerpt(name),
                item != names.end() ? "; name one of its items, such as " + excerpt(*item)
                                    : suggestion(name, names));
}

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

} // namespace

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
    JsonArray items;
    for (const RunRecord& run : TRY(call.state.runs().list(filter))) {
        items.push_back(
            TRY(call.query("tasks") == "true" ? detailsOf(run.context.id, call) : summaryOf(run, call)));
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
        const AttemptFiles files(call.project.settings().layout(), attempt);
        const auto awaited = call.scheduler.waits().whyWaiting(attempt);
        tasks.emplace(
            task.name,
            merged(toJson(task, run.context.zone),
                   {{"progress", awaited ? "for " + *awaited
                                         : readFile(files.progress()).value_or(files.lastLogLine())}}));
    }
    return reply(std::move(json));
}

Answer getTask(const Call& call) {
    const auto [run, task] = TRY(findTask(call));
    JsonObject json =
        merged({{"pipeline", run.pipeline}, {"run", run.id}, {"task", task.name}}, toJson(task, run.zone));
    auto& history = json["history"].emplace_array();
    for (const AttemptRecord& attempt : TRY(call.state.runs().attempts(run.id, task.name))) {
        history.push_back(toJson(attempt, run.zone));
    }
    json["has_logs"] = task.attempts == 0 || !hasEnded(task.state) ||
                       isFolder(call.project.settings().layout().runFolder(run.id));
    return reply(std::move(json));
}

Answer getLog(const Call& call) {
    const auto [run, task] = TRY(findTask(call));
    const auto attempt = TRY(call.number("attempt", task.attempts));
    if (attempt > task.attempts) {
        return fail(Error::Kind::NotFound, "{} has had {} in run {}", task.name,
                    counted(task.attempts, "attempt"), run.id);
    }
    const auto offset = TRY(call.number("offset"));
    const Path log =
        AttemptFiles(call.project.settings().layout(), {run.id, task.name, static_cast<int>(attempt)}).log();
    HttpResponse response{.contentType = "text/plain; charset=utf-8"};
    if (pathExists(log)) {
        const Descriptor file = TRY(openFile(log, O_RDONLY));
        response.body.resize(std::clamp<std::int64_t>(::lseek(file.get(), 0, SEEK_END) - offset, 0, 1 << 20));
        const auto count = ::pread(file.get(), response.body.data(), response.body.size(), offset);
        if (count < 0) {
            return fileFailure("read", log);
        }
        response.body.resize(count);
    }
    return response;
}

Answer cancelRun(const Call& call) {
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
    return replyToAction(call, [&](RunId id) -> Result<JsonObject> {
        const auto count = TRY(call.scheduler.retry(id, call.body["from"].text,
                                                    TRY(runRequestOf(call.body)).allowed, call.actor));
        return JsonObject{{"reopened", count}};
    });
}

Answer mark(const Call& call) {
    return replyToAction(call, [&](RunId id) -> Result<JsonObject> {
        const auto state = TRY(choice<TaskState>("state", call.body["state"].text));
        TRY(call.scheduler.mark(id, call.names.at("task"), state, call.body["reason"].text, call.actor));
        return JsonObject();
    });
}

} // namespace penstock::routes
