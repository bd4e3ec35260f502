#include "monitor/raising/forecast.h"

namespace penstock {
namespace {

constexpr Instant never = Instant::max();

std::vector<std::size_t> inOrderOfNeeds(const std::vector<TaskSpec>& tasks) {
    std::vector<std::size_t> order;
    std::vector<std::size_t> openNeeds;
    for (const TaskSpec& task : tasks) {
        if (task.needs.empty()) {
            order.push_back(openNeeds.size());
        }
        openNeeds.push_back(task.needs.size());
    }
    for (std::size_t next = 0; next < order.size(); ++next) {
        for (const auto dependent : tasks[order[next]].dependents) {
            if (--openNeeds[dependent] == 0) {
                order.push_back(dependent);
            }
        }
    }
    return order;
}

} // namespace

Result<std::optional<Instant>> Forecaster::endOf(RunId run, std::string_view task) {
    // The empty entry stands in while it is worked out, so runs that wait for each other come to an end.
    if (m_ends.try_emplace(run).second) {
        m_ends[run] = TRY(workOut(run));
    }
    const Ends& ends = m_ends[run];
    Instant last = m_now;
    for (std::size_t position = 0; position < ends.byTask.size(); ++position) {
        const TaskSpec& spec = ends.pipeline->tasks()[position];
        if (task.empty() || spec.name == task || spec.settings().key == task) {
            last = std::max(last, ends.byTask[position]);
        }
    }
    return last != never ? std::optional(last) : std::nullopt;
}

Result<Forecaster::Ends> Forecaster::workOut(RunId id) {
    const bool isLive = m_scheduler.plan().has(id);
    const RunRecord stored = isLive ? RunRecord() : TRY(m_state.runs().find(id));
    const RunRecord& run = isLive ? m_scheduler.plan().run(id) : stored;
    const auto version = isLive                   ? m_scheduler.plan().pipeline(id)
                         : run.definition.empty() ? m_scheduler.pipeline(run.context.pipeline)
                                                  : m_scheduler.pipelineOf(run);
    if (!version) {
        return Ends();
    }
    if (!m_usual.contains(id)) {
        m_usual[id] = TRY(m_state.runs().usualDurations(run.context.pipeline));
    }
    const Durations& usual = m_usual[id];
    const auto& specs = (*version)->tasks();

    std::vector<Instant> ends(specs.size());
    const TaskRecord unbegun;
    for (const auto position : inOrderOfNeeds(specs)) {
        const TaskSpec& spec = specs[position];
        const TaskRecord& task = position < run.tasks.size() ? run.tasks[position] : unbegun;
        Instant start = task.hasLiveAttempt() ? task.started.value_or(m_now)
                        : task.state == TaskState::Retrying
                            ? std::max(m_now, task.ended.value_or(m_now) + spec.retryDelay)
                            : m_now;
        for (const auto need : task.hasLiveAttempt() ? std::span<const std::size_t>() : spec.needs) {
            start = std::max(start, ends[need]);
        }
        if (hasEnded(task.state)) {
            ends[position] =
                task.state == TaskState::Succeeded || task.state == TaskState::Skipped ? m_now : never;
        } else if (start == never || spec.when == When::Failed) {
            ends[position] = start;
        } else if (const auto awaited = spec.isWait() ? TRY(endOfWait(spec, run.context)) : std::nullopt) {
            ends[position] = std::max(start, *awaited);
        } else {
            const auto past = usual.find(spec.name);
            ends[position] = std::max(m_now, start + (past != usual.end() ? past->second : Duration()));
        }
    }
    return Ends{*version, std::move(ends)};
}

// Nothing unless the awaited run shows it.
Result<std::optional<Instant>> Forecaster::endOfWait(const TaskSpec& task, const RunContext& run) {
    constexpr int longestChain = 100;
    const auto awaited = Awaited::of(task, run);
    if (!awaited || m_depth >= longestChain) {
        return std::nullopt;
    }
    const auto runs = TRY(m_state.runs().list(
        {.pipeline = awaited->pipeline, .date = run.date + awaited->offsetDays, .limit = 1}));
    if (runs.empty()) {
        return std::nullopt;
    }
    ++m_depth;
    auto end = endOf(runs.front().context.id, awaited->task);
    --m_depth;
    return TRY(std::move(end)).value_or(never);
}

} // namespace penstock
