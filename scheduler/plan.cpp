#include "scheduler/plan.h"

namespace penstock {
namespace {

RunState outcomeOf(const RunRecord& run) {
    const auto has = [&](TaskState state) {
        return std::ranges::count(run.tasks, state, &TaskRecord::state) > 0;
    };
    if (has(TaskState::Cancelled)) {
        return RunState::Cancelled;
    }
    return has(TaskState::Failed) ? RunState::Failed : RunState::Succeeded;
}

} // namespace

void Plan::addRun(RunContext context, std::shared_ptr<const Pipeline> pipeline, Instant now) {
    const RunId id = context.id;
    Run& run = m_runs[id] = {{std::move(context), RunState::Waiting, now}, std::move(pipeline)};
    const auto& tasks = run.pipeline->tasks;
    run.dependents.resize(tasks.size());
    run.openTasks = tasks.size();
    for (std::size_t task = 0; task < tasks.size(); ++task) {
        run.record.tasks.push_back({tasks[task].name});
        run.openNeeds.push_back(tasks[task].needs.size());
        for (const auto need : tasks[task].needs) {
            run.dependents[need].push_back(task);
        }
        if (tasks[task].needs.empty()) {
            m_ready.insert({id, task});
        }
        change({id, task});
    }
}

void Plan::attemptEnded(TaskRef ref, AttemptResult result, Instant now) {
    const Run& run = m_runs.at(ref.run);
    const TaskSpec& spec = run.pipeline->tasks[ref.task];
    TaskRecord& task = change(ref);
    task.ended = now;
    task.report = std::move(result.report);
    ++m_freeSlots;
    m_actions.changedAttempts.push_back({ref.run, ref.task, task.attempts, task.started.value_or(now), now,
                                         result.outcome, task.report.message});

    if (result.outcome == Outcome::Succeeded || result.outcome == Outcome::Skipped) {
        end(ref, result.outcome == Outcome::Succeeded ? TaskState::Succeeded : TaskState::Skipped, now);
    } else if (run.isCancelled) {
        end(ref, TaskState::Cancelled, now);
    } else if (result.outcome == Outcome::Refused || task.attempts > spec.retries) {
        end(ref, TaskState::Failed, now);
    } else {
        task.state = TaskState::Retrying;
        m_retries.emplace(now + spec.retryDelay, ref);
    }
}

void Plan::cancel(RunId id, Instant now) {
    Run& run = m_runs.at(id);
    run.isCancelled = true;
    std::erase_if(m_ready, [&](const TaskRef& ref) { return ref.run == id; });
    std::erase_if(m_retries, [&](const auto& retry) { return retry.second.run == id; });
    for (std::size_t task = 0; task < run.record.tasks.size(); ++task) {
        const TaskState state = run.record.tasks[task].state;
        if (state == TaskState::Running) {
            m_actions.stop.push_back({id, task});
        } else if (!hasEnded(state)) {
            end({id, task}, TaskState::Cancelled, now);
        }
    }
}

Plan::Actions Plan::advance(Instant now) {
    while (!m_retries.empty() && m_retries.begin()->first <= now) {
        m_ready.insert(m_retries.extract(m_retries.begin()).value().second);
    }
    while (m_freeSlots > 0 && !m_ready.empty()) {
        start(m_ready.extract(m_ready.begin()).value(), now);
    }
    m_changed.clear();
    return std::exchange(m_actions, {});
}

std::optional<Instant> Plan::nextWake() const {
    return m_retries.empty() ? std::nullopt : std::optional(m_retries.begin()->first);
}

TaskRecord& Plan::change(TaskRef ref) {
    if (m_changed.insert(ref).second) {
        m_actions.changedTasks.push_back(ref);
    }
    return m_runs.at(ref.run).record.tasks[ref.task];
}

void Plan::start(TaskRef ref, Instant now) {
    TaskRecord& task = change(ref);
    task = {task.name, TaskState::Running, task.attempts + 1, now};
    --m_freeSlots;
    m_actions.changedAttempts.push_back({ref.run, ref.task, task.attempts, now});
    m_actions.start.push_back(ref);
    if (std::exchange(m_runs.at(ref.run).record.state, RunState::Running) == RunState::Waiting) {
        m_actions.changedRuns.insert(ref.run);
    }
}

// Ends a task, and with it every task that now can never start.
void Plan::end(TaskRef ref, TaskState state, Instant now) {
    Run& run = m_runs.at(ref.run);
    const std::string cause = run.record.tasks[ref.task].name;
    change(ref).state = state;
    for (std::vector ended{ref.task}; !ended.empty();) {
        const std::size_t task = ended.back();
        ended.pop_back();
        --run.openTasks;
        for (const auto dependent : run.dependents[task]) {
            if (const auto fate = follow({ref.run, dependent}, run.record.tasks[task], cause)) {
                change({ref.run, dependent}).state = *fate;
                ended.push_back(dependent);
            }
        }
    }
    if (run.openTasks == 0) {
        run.record.state = outcomeOf(run.record);
        run.record.ended = now;
        m_actions.changedRuns.insert(ref.run);
    }
}

// Tells a task that one of its needs has ended. Returns the state that it ends in, if it now cannot run.
std::optional<TaskState> Plan::follow(TaskRef ref, const TaskRecord& need, const std::string& cause) {
    Run& run = m_runs.at(ref.run);
    TaskRecord& task = run.record.tasks[ref.task];
    if (task.state != TaskState::Waiting || run.isCancelled) {
        return std::nullopt;
    }
    if (need.state == TaskState::Failed || need.state == TaskState::Blocked) {
        task.report.message = fmt::format("{} failed", cause);
        return TaskState::Blocked;
    }
    // A skip waits for the other needs, since one of them may yet fail.
    if (--run.openNeeds[ref.task] > 0) {
        return std::nullopt;
    }
    for (const auto other : run.pipeline->tasks[ref.task].needs) {
        if (run.record.tasks[other].state == TaskState::Skipped) {
            task.report.message = fmt::format("{} was skipped", run.record.tasks[other].name);
            return TaskState::Skipped;
        }
    }
    m_ready.insert(ref);
    return std::nullopt;
}

} // namespace penstock
