#pragma once

#include "core/project/pipeline.h"

#include <memory>

namespace penstock {

struct TaskRef {
    RunId run = 0;
    std::size_t task = 0; ///< Its position in the pipeline.

    auto operator<=>(const TaskRef&) const = default;
};

/// Decides what runs when. It does no I/O and reads no clock: events go in, and `advance` gives what to
/// record and do.
///
/// A task starts when all that it needs has succeeded and a slot is free, older runs and earlier tasks first.
/// A failed attempt is tried again by its task's policy, holding no slot meanwhile; a refused one never is.
class Plan {
public:
    /// Record the first three, and only then act on the last two.
    struct Actions {
        std::set<RunId> changedRuns;
        std::vector<TaskRef> changedTasks; ///< Each once, in the order they first changed.
        std::vector<AttemptRecord> changedAttempts;
        std::vector<TaskRef> start; ///< The attempt's number is the task's count of attempts.
        std::vector<TaskRef> stop;
    };

    explicit Plan(int slots) : m_freeSlots(slots) {}

    void addRun(RunContext context, std::shared_ptr<const Pipeline> pipeline, Instant now);
    /// Call once for each attempt that was started, also after a stop.
    void attemptEnded(TaskRef ref, AttemptResult result, Instant now);
    /// The run ends once its running attempts have. Asking again stops them again.
    void cancel(RunId id, Instant now);

    Actions advance(Instant now);
    /// When `advance` will have something to do even if no event comes.
    std::optional<Instant> nextWake() const;

    const RunRecord& run(RunId id) const { return m_runs.at(id).record; }

private:
    struct Run {
        RunRecord record;
        std::shared_ptr<const Pipeline> pipeline;
        std::vector<std::vector<std::size_t>> dependents{};
        std::vector<std::size_t> openNeeds{};
        std::size_t openTasks = 0;
        bool isCancelled = false;
    };

    TaskRecord& change(TaskRef ref);
    void start(TaskRef ref, Instant now);
    void end(TaskRef ref, TaskState state, Instant now);
    std::optional<TaskState> follow(TaskRef ref, const TaskRecord& need, const std::string& cause);

    int m_freeSlots;
    std::map<RunId, Run> m_runs;
    std::set<TaskRef> m_ready;
    std::set<std::pair<Instant, TaskRef>> m_retries;
    Actions m_actions;
    std::set<TaskRef> m_changed;
};

} // namespace penstock
