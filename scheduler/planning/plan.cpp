#include "scheduler/planning/plan.h"

#include "core/model/text.h"

#include <algorithm>

namespace penstock {
namespace {

// For each task, the time from its start to the end of the longest chain that needs it.
std::vector<Duration> pathLengthsOf(const std::vector<TaskSpec>& tasks, const Durations& usual) {
    constexpr Duration ifNeverRun = std::chrono::seconds(1);
    std::vector<Duration> lengths(tasks.size());
    std::vector<std::size_t> openDependents;
    std::vector<std::size_t> known;
    for (const TaskSpec& task : tasks) {
        if (task.dependents.empty()) {
            known.push_back(openDependents.size());
        }
        openDependents.push_back(task.dependents.size());
    }
    for (std::size_t next = 0; next < known.size(); ++next) {
        const std::size_t task = known[next];
        const auto past = usual.find(tasks[task].name);
        lengths[task] += past != usual.end() ? past->second : ifNeverRun;
        for (const auto need : tasks[task].needs) {
            lengths[need] = std::max(lengths[need], lengths[task]);
            if (--openDependents[need] == 0) {
                known.push_back(need);
            }
        }
    }
    return lengths;
}

} // namespace

void Plan::setCapacity(int slots, const std::map<std::string, int>& pools) {
    m_slots.size = slots;
    for (auto& [name, pool] : m_pools) {
        pool.isListed = false;
    }
    for (const auto& [name, size] : pools) {
        m_pools[name].usage.size = size;
        m_pools[name].isListed = true;
    }
}

void Plan::add(RunRecord record, PipelinePtr pipeline, const Durations& usual, Instant now) {
    const RunId id = record.context.id;
    Run& run = m_runs[id] = {std::move(record), std::move(pipeline)};
    const auto& specs = run.pipeline->tasks();
    const auto& tasks = run.record.tasks;
    const auto isOpen = [&](std::size_t task) { return !hasEnded(tasks[task].state); };
    // A pool that the settings no longer have keeps the size that the run knew.
    for (const auto& [name, size] : run.pipeline->project().pools()) {
        if (Pool& pool = m_pools[name]; !pool.isListed) {
            pool.usage.size = size;
        }
    }
    run.pathLengths = pathLengthsOf(specs, usual);
    std::vector<std::size_t> due;
    for (std::size_t task = 0; task < specs.size(); ++task) {
        run.positions.emplace(specs[task].name, task);
        run.openNeeds.push_back(std::ranges::count_if(specs[task].needs, isOpen));
        run.openTasks += isOpen(task) ? 1 : 0;
        if (tasks[task].hasLiveAttempt()) {
            count({id, task}, 1);
        } else if (tasks[task].state == TaskState::Retrying) {
            m_retries.emplace(std::min(tasks[task].ended.value_or(now), now) + specs[task].retryDelay,
                              TaskRef{id, task});
        } else if (isOpen(task) && run.openNeeds[task] == 0) {
            due.push_back(task);
        }
    }
    if (run.openTasks == 0) {
        m_actions.endedRuns.push_back(id);
    } else if (run.record.isCancelling) {
        cancel(id);
        return;
    }
    for (const auto task : due) {
        if (const auto fate = decide({id, task})) {
            end({id, task}, *fate);
        }
    }
}

RunRecord Plan::remove(RunId id) {
    const RunRecord& record = run(id);
    if (!hasEnded(record.state)) {
        for (std::size_t task = 0; task < record.tasks.size(); ++task) {
            count({id, task}, record.tasks[task].hasLiveAttempt() ? -1 : 0);
        }
        dequeueAll(id);
        const auto isOfRun = [&](const TaskRef& ref) { return ref.run == id; };
        std::erase_if(m_changed, isOfRun);
        std::erase_if(m_actions.changedTasks, isOfRun);
        std::erase(m_actions.endedRuns, id);
    }
    return std::move(m_runs.extract(id).mapped().record);
}

void Plan::attemptEnded(TaskRef ref, AttemptResult result, Instant now) {
    TaskRecord& task = change(ref);
    count(ref, -1);
    task.ended = now;
    m_actions.changedAttempts.push_back({ref.run, task.name, task.attempts, task.started.value_or(now), now,
                                         result.outcome, result.report.message});
    if (task.mark) {
        end(ref, *task.mark);
        return;
    }
    task.report = std::move(result.report);
    if (result.outcome == Outcome::Succeeded || result.outcome == Outcome::Skipped) {
        end(ref, result.outcome == Outcome::Succeeded ? TaskState::Succeeded : TaskState::Skipped);
    } else if (run(ref.run).isCancelling) {
        end(ref, TaskState::Cancelled);
    } else if (result.outcome == Outcome::Refused ||
               task.attempts - task.earlierAttempts > spec(ref).retries) {
        end(ref, TaskState::Failed);
    } else {
        task.state = TaskState::Retrying;
        m_retries.emplace(now + spec(ref).retryDelay, ref);
    }
}

void Plan::cancel(RunId id) {
    RunRecord& record = m_runs.at(id).record;
    record.isCancelling = true;
    dequeueAll(id);
    for (std::size_t task = 0; task < record.tasks.size(); ++task) {
        if (!hasEnded(record.tasks[task].state) && !record.tasks[task].hasLiveAttempt()) {
            end({id, task}, TaskState::Cancelled);
        }
    }
}

Plan::Actions Plan::advance(Instant now) {
    while (!m_retries.empty() && m_retries.begin()->first <= now) {
        const TaskRef ref = m_retries.extract(m_retries.begin()).value().second;
        // An operator may have reopened something that it needs.
        if (m_runs.at(ref.run).openNeeds[ref.task] > 0) {
            change(ref).state = TaskState::Waiting;
        } else {
            enqueue(ref);
        }
    }
    for (const TaskRef& ref : std::exchange(m_readyWaits, {})) {
        start(ref, now);
    }
    while (Pool* pool = nextPool()) {
        start(pool->ready.extract(pool->ready.begin()).value().ref, now);
    }
    for (const RunId id : m_actions.endedRuns) {
        RunRecord& record = m_runs.at(id).record;
        record.state = record.outcome();
        record.ended = now;
        record.isCancelling = false;
    }
    m_changed.clear();
    return std::exchange(m_actions, {});
}

std::optional<Instant> Plan::nextWake() const {
    return m_retries.empty() ? std::nullopt : std::optional(m_retries.begin()->first);
}

std::vector<RunId> Plan::runIds() const {
    std::vector<RunId> ids;
    for (const auto& [id, run] : m_runs) {
        ids.push_back(id);
    }
    return ids;
}

std::optional<TaskRef> Plan::find(RunId id, std::string_view task) const {
    if (const auto run = m_runs.find(id); run != m_runs.end()) {
        if (const auto found = run->second.positions.find(task); found != run->second.positions.end()) {
            return TaskRef{id, found->second};
        }
    }
    return std::nullopt;
}

std::string Plan::whyWaiting(TaskRef ref) const {
    const Run& run = m_runs.at(ref.run);
    const TaskRecord& task = run.record.tasks[ref.task];
    if (const auto due = task.ended.value_or(Instant()) + spec(ref).retryDelay;
        m_retries.contains({due, ref})) {
        return "its next attempt, at " +
               formatInstant(std::chrono::ceil<std::chrono::seconds>(due), run.record.context.zone);
    }
    if (task.state == TaskState::Waiting && run.openNeeds[ref.task] > 0) {
        constexpr std::size_t mostNamed = 3;
        std::vector<std::string> names;
        for (auto need = spec(ref).needs.begin(); names.size() < std::min(mostNamed, run.openNeeds[ref.task]);
             ++need) {
            if (!hasEnded(run.record.tasks[*need].state)) {
                names.push_back(run.record.tasks[*need].name);
            }
        }
        const auto others = run.openNeeds[ref.task] - names.size();
        return fmt::format("{}{}, which it needs", join(names, ", "),
                           others > 0 ? fmt::format(" and {} more", others) : "");
    }
    if (const auto pool = m_pools.find(spec(ref).pool);
        pool != m_pools.end() && pool->second.usage.used >= pool->second.usage.size) {
        return fmt::format("room in the pool {} ({} of {} in use)", pool->first, pool->second.usage.used,
                           pool->second.usage.size);
    }
    return fmt::format("a free slot ({} of {} in use)", m_slots.used, m_slots.size);
}

std::map<std::string, Plan::Usage> Plan::pools() const {
    std::map<std::string, Usage> usages;
    for (const auto& [name, pool] : m_pools) {
        if (pool.isListed || (!name.empty() && pool.usage.used > 0)) {
            usages[name] = pool.usage;
        }
    }
    return usages;
}

TaskRecord& Plan::change(TaskRef ref) {
    if (m_changed.insert(ref).second) {
        m_actions.changedTasks.push_back(ref);
    }
    return m_runs.at(ref.run).record.tasks[ref.task];
}

void Plan::count(TaskRef ref, int attempts) {
    if (!spec(ref).isWait()) {
        m_slots.used += attempts;
        m_pools[spec(ref).pool].usage.used += attempts;
    }
}

void Plan::enqueue(TaskRef ref) {
    const Run& run = m_runs.at(ref.run);
    if (spec(ref).isWait()) {
        m_readyWaits.push_back(ref);
    } else {
        m_pools[spec(ref).pool].ready.insert(
            {run.record.trigger == Trigger::Backfill, -spec(ref).priority,
             run.record.started.value_or(Instant()) - run.pathLengths[ref.task], ref});
    }
}

void Plan::dequeueAll(RunId id) {
    for (auto& [name, pool] : m_pools) {
        std::erase_if(pool.ready, [&](const Turn& turn) { return turn.ref.run == id; });
    }
    std::erase_if(m_readyWaits, [&](const TaskRef& ref) { return ref.run == id; });
    std::erase_if(m_retries, [&](const auto& retry) { return retry.second.run == id; });
}

// The pool whose first ready task goes next, if there is room for one.
Plan::Pool* Plan::nextPool() {
    Pool* best = nullptr;
    for (auto& [name, pool] : m_pools) {
        const bool mayStart =
            !pool.ready.empty() && pool.usage.used < pool.usage.size && m_slots.used < m_slots.size;
        if (mayStart && (best == nullptr || *pool.ready.begin() < *best->ready.begin())) {
            best = &pool;
        }
    }
    return best;
}

void Plan::start(TaskRef ref, Instant now) {
    TaskRecord& task = change(ref);
    task = {task.name, spec(ref).isWait() ? TaskState::Waiting : TaskState::Running, task.attempts + 1,
            task.earlierAttempts, now};
    count(ref, 1);
    m_actions.changedAttempts.push_back({ref.run, task.name, task.attempts, now});
    m_actions.start.push_back(ref);
}

// Ends a task, and with it every task that now can never start.
void Plan::end(TaskRef ref, TaskState state) {
    Run& run = m_runs.at(ref.run);
    change(ref).state = state;
    for (std::vector ended{ref.task}; !ended.empty();) {
        const std::size_t task = ended.back();
        ended.pop_back();
        --run.openTasks;
        for (const auto dependent : run.pipeline->tasks()[task].dependents) {
            const TaskRecord& record = run.record.tasks[dependent];
            const bool isDue = --run.openNeeds[dependent] == 0 && record.state == TaskState::Waiting &&
                               !record.hasLiveAttempt();
            if (const auto fate =
                    isDue && !run.record.isCancelling ? decide({ref.run, dependent}) : std::nullopt) {
                change({ref.run, dependent}).state = *fate;
                ended.push_back(dependent);
            }
        }
    }
    if (run.openTasks == 0) {
        m_actions.endedRuns.push_back(ref.run);
    }
}

// For a task whose needs have all ended: makes it ready, or else gives the state that it ends in.
std::optional<TaskState> Plan::decide(TaskRef ref) {
    auto& tasks = m_runs.at(ref.run).record.tasks;
    const auto needIn = [&](TaskState state) -> const TaskRecord* {
        const auto found =
            std::ranges::find(spec(ref).needs, state, [&](std::size_t need) { return tasks[need].state; });
        return found != spec(ref).needs.end() ? &tasks[*found] : nullptr;
    };
    const auto ending = [&](TaskState state, std::string message) {
        tasks[ref.task].report.message = std::move(message);
        return state;
    };
    const TaskRecord* failed = needIn(TaskState::Failed);
    const TaskRecord* blocked = needIn(TaskState::Blocked);
    if (const TaskRecord* cancelled = needIn(TaskState::Cancelled)) {
        return ending(TaskState::Cancelled, cancelled->name + " was cancelled");
    }
    if (spec(ref).when == When::Failed && failed == nullptr && blocked == nullptr) {
        return ending(TaskState::Skipped, "nothing that it needs failed");
    }
    if (spec(ref).when == When::Succeeded) {
        if (failed != nullptr || blocked != nullptr) {
            return ending(TaskState::Blocked,
                          failed != nullptr ? failed->name + " failed" : blocked->report.message);
        }
        if (const TaskRecord* skipped = needIn(TaskState::Skipped)) {
            return ending(TaskState::Skipped, skipped->name + " was skipped");
        }
    }
    enqueue(ref);
    return std::nullopt;
}

} // namespace penstock
