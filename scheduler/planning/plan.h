#pragma once

#include "core/project/pipeline.h"

#include <unordered_map>

namespace penstock {

struct TaskRef {
    RunId run = 0;
    std::size_t task = 0; ///< Its position in the pipeline.

    auto operator<=>(const TaskRef&) const = default;
};

/// By task name.
using Durations = std::map<std::string, Duration, std::less<>>;

/// Decides which tasks of the running runs go when. It does no I/O and reads no clock: events go in, and
/// `advance` gives what to record and do.
///
/// A task's turn is decided once all that it needs has ended. Ready tasks then go in this order: those of
/// backfills last, then by priority, then the one with the longest chain of work behind it first, counted
/// from its run's start so that none waits for ever. A task whose pool is full holds up no other.
class Plan {
public:
    /// Record the first three, and only then start anything.
    struct Actions {
        std::vector<TaskRef> changedTasks; ///< Each once, in the order they first changed.
        std::vector<AttemptRecord> changedAttempts;
        std::vector<RunId> endedRuns; ///< They stay until they are removed.
        std::vector<TaskRef> start;
    };
    struct Usage {
        int used = 0;
        int size = INT32_MAX;
    };

    void setCapacity(int slots, const std::map<std::string, int>& pools);
    /// Takes a run at any stage, live attempts included. Its tasks are the pipeline's, in order.
    void add(RunRecord record, PipelinePtr pipeline, const Durations& usual, Instant now);
    /// Its live attempts stop counting against the limits, and its unreported changes are not reported.
    RunRecord remove(RunId id);
    /// Call once for each live attempt, also one that was stopped.
    void attemptEnded(TaskRef ref, AttemptResult result, Instant now);
    /// Nothing more starts. The run ends once its live attempts have, which the caller stops.
    void cancel(RunId id);

    Actions advance(Instant now);
    /// When `advance` will have something to do even if no event comes.
    std::optional<Instant> nextWake() const;

    bool has(RunId id) const { return m_runs.contains(id); }
    std::size_t runCount() const { return m_runs.size(); }
    std::vector<RunId> runIds() const;
    const RunRecord& run(RunId id) const { return m_runs.at(id).record; }
    const PipelinePtr& pipeline(RunId id) const { return m_runs.at(id).pipeline; }
    std::optional<TaskRef> find(RunId id, std::string_view task) const;
    /// For a task that has neither ended nor a live attempt.
    std::string whyWaiting(TaskRef ref) const;
    const Usage& slots() const { return m_slots; }
    std::map<std::string, Usage> pools() const;

private:
    struct Run {
        RunRecord record;
        PipelinePtr pipeline;
        std::unordered_map<std::string_view, std::size_t> positions{};
        std::vector<Duration> pathLengths{};
        std::vector<std::size_t> openNeeds{};
        std::size_t openTasks = 0;
    };
    struct Turn {
        bool isBackfill;
        int negatedPriority;
        Instant latestStart;
        TaskRef ref;

        auto operator<=>(const Turn&) const = default;
    };
    struct Pool {
        Usage usage;
        std::set<Turn> ready;
        bool isListed = false;
    };

    const TaskSpec& spec(TaskRef ref) const { return pipeline(ref.run)->tasks()[ref.task]; }
    TaskRecord& change(TaskRef ref);
    void count(TaskRef ref, int attempts);
    void enqueue(TaskRef ref);
    void dequeueAll(RunId id);
    Pool* nextPool();
    void start(TaskRef ref, Instant now);
    void end(TaskRef ref, TaskState state);
    std::optional<TaskState> decide(TaskRef ref);

    Usage m_slots;
    std::map<std::string, Pool> m_pools; ///< Tasks without one are under the empty name.
    std::vector<TaskRef> m_readyWaits;
    std::map<RunId, Run> m_runs;
    std::set<std::pair<Instant, TaskRef>> m_retries;
    Actions m_actions;
    std::set<TaskRef> m_changed;
};

} // namespace penstock
