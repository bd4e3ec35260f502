#pragma once

#include "core/model/alert.h"
#include "scheduler/scheduler.h"

namespace penstock {

/// What a `wait` on another pipeline waits for.
struct Awaited {
    std::string pipeline;
    std::string task; ///< Empty for the whole run.
    int offsetDays = 0;

    /// Nothing for any other task.
    static std::optional<Awaited> of(const TaskSpec& task, const RunContext& run);
};

/// What is held up while some tasks of a run have not succeeded.
struct Impact {
    std::vector<std::string> tasks;     ///< In the same run.
    std::vector<std::string> pipelines; ///< Those that wait for it, directly or not.
    std::int64_t taskCount = 0;         ///< In them all.
    std::set<std::string> staleTables;

    /// Adds lines to the alert's details, and their facts.
    void describeIn(Alert& alert) const;
};

/// Follows the needs of tasks and the waits between pipelines, both ways. It holds while the project is
/// unchanged.
class Dependencies {
public:
    Dependencies(State& state, Scheduler& scheduler) : m_state(state), m_scheduler(scheduler) {}

    Result<Impact> impactOf(const Pipeline& pipeline, const RunContext& run, std::vector<std::size_t> roots);
    /// The firing alert of a failure that keeps this task's wait from ending, or 0.
    Result<std::int64_t> failureBehind(const TaskSpec& task, const RunContext& run);

private:
    struct Waiter {
        PipelinePtr pipeline;
        std::size_t task;
        Awaited awaited;
    };
    const std::vector<Waiter>& waitersFor(const std::string& pipeline);

    State& m_state;
    Scheduler& m_scheduler;
    std::optional<std::map<std::string, std::vector<Waiter>>> m_waiters;
};

/// For a gate that refused a table, the task that built it.
std::optional<std::size_t> builderOf(const Pipeline& pipeline, const RunRecord& run, std::size_t gate);
/// The command that makes up for a failed task. For a gate, it starts from the task that built the table.
std::string retryCommandFor(const Pipeline& pipeline, const RunRecord& run, std::size_t task);

/// Quoted, if a shell would not take it as it is.
std::string shellWord(const std::string& text);

/// `a, b, c and 197 more`
std::string someOf(std::span<const std::string> names, std::size_t most = 10);

} // namespace penstock
