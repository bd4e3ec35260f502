#include "core/model/run_json.h"
#include "core/model/text.h"
#include "scheduler/planning/run_edits.h"
#include "scheduler/scheduler.h"

namespace penstock {
namespace {

JsonObject detailsOf(const RunRecord& run, const JsonObject& more = {}) {
    return merged({{"pipeline", run.context.pipeline}, {"run", run.context.id}}, more);
}

void addRequest(const RunRequest& request, JsonObject& details) {
    if (!request.params.empty()) {
        details["params"] = paramsToJson(request.params);
    }
    if (request.isFull) {
        details["full"] = true;
    }
    for (const Guard guard : request.allowed) {
        Json& list = details["allow"];
        (list.is_array() ? list.as_array() : list.emplace_array()).emplace_back(nameOf(guard));
    }
}

} // namespace

Result<RunId> Scheduler::trigger(const std::string& pipeline, const RunRequest& request, const Actor& actor) {
    RunId id = 0;
    TRY(change(actor.now, [&]() -> Result<void> {
        const RunContext context = TRY(TRY(this->pipeline(pipeline))->runByHand(request, actor.now));
        id = TRY(enqueueNew(context, Trigger::Hand, 0, actor.now));
        JsonObject details{{"pipeline", pipeline}, {"run", id}, {"date", formatDate(context.date)}};
        addRequest(request, details);
        return m_state.journal().addAudit(actor, "trigger", details);
    }));
    return id;
}

Result<std::int64_t> Scheduler::backfill(const std::string& pipeline, const BackfillRequest& request,
                                         const Actor& actor) {
    std::int64_t id = 0;
    TRY(change(actor.now, [&]() -> Result<void> {
        const auto runs = TRY(previewBackfill(pipeline, request, actor.now));
        if (runs.empty()) {
            return {};
        }
        id = TRY(m_state.runs().addBackfill(request.parallel.value_or(INT32_MAX)));
        for (const RunContext& context : runs) {
            TRY(enqueueNew(context, Trigger::Backfill, id, actor.now));
        }
        JsonObject details{{"pipeline", pipeline},
                           {"backfill", id},
                           {"from", formatDate(request.dates.first)},
                           {"to", formatDate(request.dates.last)},
                           {"runs", runs.size()}};
        addRequest(request.run, details);
        return m_state.journal().addAudit(actor, "backfill", details);
    }));
    return id;
}

Result<void> Scheduler::setPaused(const std::string& pipeline, bool isPaused, const Actor& actor) {
    return change(actor.now, [&]() -> Result<void> {
        if (!m_roster.entries().contains(pipeline)) {
            TRY(this->pipeline(pipeline));
        }
        TRY(m_roster.setPaused(pipeline, isPaused, actor.now));
        return m_state.journal().addAudit(actor, isPaused ? "pause" : "resume", {{"pipeline", pipeline}});
    });
}

Result<void> Scheduler::cancel(RunId id, const Actor& actor) {
    return change(actor.now, [&]() -> Result<void> {
        RunRecord run = TRY(m_state.runs().find(id));
        if (hasEnded(run.state)) {
            return refuse("run {} has already ended: {}", id, nameOf(run.state));
        }
        TRY(m_state.journal().addAudit(actor, "cancel", detailsOf(run)));
        return cancelRun(std::move(run), actor.now);
    });
}

Result<void> Scheduler::cancelBackfill(std::int64_t backfill, const Actor& actor) {
    return change(actor.now, [&]() -> Result<void> {
        TRY(m_state.runs().parallelismOf(backfill));
        auto runs = TRY(m_state.runs().list({.backfill = backfill}));
        std::erase_if(runs, [](const RunRecord& run) { return hasEnded(run.state); });
        if (runs.empty()) {
            return refuse("backfill {} has already ended", backfill);
        }
        TRY(m_state.journal().addAudit(
            actor, "cancel",
            {{"pipeline", runs.front().context.pipeline}, {"backfill", backfill}, {"runs", runs.size()}}));
        for (RunRecord& run : runs) {
            TRY(cancelRun(std::move(run), actor.now));
        }
        return {};
    });
}

Result<void> Scheduler::cancelRun(RunRecord run, Instant now) {
    const RunId id = run.context.id;
    if (m_plan.has(id)) {
        for (const TaskRecord& task : m_plan.run(id).tasks) {
            if (task.hasLiveAttempt()) {
                stopTask(run, task, run.isCancelling);
            }
        }
        m_plan.cancel(id);
        return saveRun(m_plan.run(id));
    }
    TRY(m_state.runs().readTasks(run));
    for (TaskRecord& task : run.tasks) {
        task.state = hasEnded(task.state) ? task.state : TaskState::Cancelled;
    }
    run.state = run.outcome();
    run.ended = now;
    m_queue.remove(run);
    TRY(m_state.runs().saveAllTasks(run));
    return saveRun(run);
}

Result<std::size_t> Scheduler::retry(RunId id, const std::vector<std::string>& from,
                                     const std::set<Guard>& allowed, const Actor& actor) {
    std::size_t count = 0;
    TRY(change(actor.now, [&]() -> Result<void> {
        RunRecord run = TRY(runToEdit(id));
        // Going on with the last good version would repeat whatever the edit was meant to correct.
        TRY(failOnAny(m_project.settingsProblems()));
        TRY(failOnAny(m_project.problemsOf(run.context.pipeline)));
        PipelinePtr version = TRY(pipeline(run.context.pipeline));
        TRY(alignRun(run, *version));
        count = TRY(reopenTasks(run, *version, from, m_runner.hasScratch(id)));
        // A run that failed has nothing to run only if the file has lost what failed.
        if (count == 0 && run.state != RunState::Failed) {
            return {};
        }
        // A task that left the file and came back goes on from its last attempt, whose number is used up.
        for (TaskRecord& task : run.tasks) {
            if (task.attempts == 0) {
                task.attempts = task.earlierAttempts =
                    static_cast<int>(TRY(m_state.runs().attempts(id, task.name)).size());
            }
        }
        run.context.allowed.insert(allowed.begin(), allowed.end());
        JsonObject details =
            detailsOf(run, from.empty() ? JsonObject() : JsonObject{{"from", join(from, ", ")}});
        addRequest({.allowed = allowed}, details);
        TRY(m_state.journal().addAudit(actor, "retry", details));
        TRY(m_definitions.save(*version));
        return saveEdited(std::move(run), std::move(version), actor.now);
    }));
    return count;
}

Result<void> Scheduler::mark(RunId id, const std::string& task, TaskState state, const std::string& reason,
                             const Actor& actor) {
    if (state != TaskState::Succeeded && state != TaskState::Failed && state != TaskState::Skipped) {
        return invalid("a task can be marked succeeded, failed or skipped, not {}", nameOf(state));
    }
    if (trimmed(reason).empty()) {
        return invalid("a mark needs a reason");
    }
    return change(actor.now, [&]() -> Result<void> {
        RunRecord run = TRY(runToEdit(id));
        if (run.definition.empty()) {
            return refuse("run {} was cancelled before it began, so it has no tasks", id);
        }
        PipelinePtr version = TRY(pipelineOf(run));
        const std::string message = fmt::format("marked {} by {}: {}", nameOf(state), actor.name, reason);
        for (const auto position : TRY(markTask(run, *version, task, state, message))) {
            if (run.tasks[position].hasLiveAttempt()) {
                stopTask(run, run.tasks[position], false);
            } else {
                TRY(announce(run, run.tasks[position]));
            }
        }
        TRY(m_state.journal().addAudit(
            actor, "mark", detailsOf(run, {{"task", task}, {"state", nameOf(state)}, {"reason", reason}})));
        return saveEdited(std::move(run), std::move(version), actor.now);
    });
}

Result<RunRecord> Scheduler::runToEdit(RunId id) {
    RunRecord run = m_plan.has(id) ? m_plan.run(id) : TRY(m_state.runs().find(id));
    if (run.isCancelling) {
        return refuse("run {} is being cancelled; wait for it to end", id);
    }
    if (run.definition.empty() && !hasEnded(run.state)) {
        return refuse("run {} has not begun", id);
    }
    return run;
}

// A run that is going on stays so. One that had ended waits for its turn again, if it now has work to do.
Result<void> Scheduler::saveEdited(RunRecord run, PipelinePtr pipeline, Instant now) {
    const RunId id = run.context.id;
    TRY(m_state.runs().saveAllTasks(run));
    if (m_plan.has(id)) {
        m_plan.remove(id);
        TRY(saveRun(run));
        return addToPlan(std::move(run), std::move(pipeline), now);
    }
    if (std::ranges::all_of(run.tasks, [](const TaskRecord& task) { return hasEnded(task.state); })) {
        run.state = run.outcome();
        run.ended = run.ended.value_or(now);
        m_queue.remove(run);
        return saveRun(run);
    }
    run.state = RunState::Waiting;
    run.ended.reset();
    run.isAttached = !isDaemon();
    TRY(enqueue(run));
    return saveRun(run);
}

} // namespace penstock
