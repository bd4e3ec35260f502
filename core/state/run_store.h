#pragma once

#include "core/io/sqlite.h"
#include "core/model/run.h"

namespace penstock {

/// What is left empty does not filter.
struct RunFilter {
    std::string pipeline{};
    std::optional<RunState> state{};
    std::optional<Date> date{};
    std::int64_t backfill = 0;
    RunId before = INT64_MAX;
    std::int64_t limit = INT64_MAX;
};

/// Runs, with their tasks and attempts.
class RunStore {
public:
    explicit RunStore(Sqlite& database) : m_database(database) {}

    /// Stores a new run without its tasks, and gives it its number.
    Result<void> add(RunRecord& run);
    /// All but its tasks.
    Result<void> save(const RunRecord& run);
    Result<void> saveTask(const RunRecord& run, std::size_t position);
    /// In place of those that it had.
    Result<void> saveAllTasks(const RunRecord& run);
    Result<void> saveAttempt(const AttemptRecord& attempt, std::string_view boot);
    Result<std::int64_t> addBackfill(int parallel);

    /// With its tasks.
    Result<RunRecord> find(RunId id);
    /// Newest first, without their tasks.
    Result<std::vector<RunRecord>> list(const RunFilter& filter);
    /// The newest run that began and has ended, if any, without its tasks.
    Result<std::vector<RunRecord>> lastEnded(std::string_view pipeline);
    /// Oldest first, without their tasks.
    Result<std::vector<RunRecord>> unfinished();
    Result<std::vector<std::string>> pipelinesWithAttachedRuns();
    Result<void> readTasks(RunRecord& run);
    /// Those with a live attempt.
    Result<std::vector<TaskRecord>> liveTasks(RunId id);
    Result<Tally> tally(RunId id);
    /// Oldest first. Without a `task`, those of each task in turn.
    Result<std::vector<AttemptRecord>> attempts(RunId id, std::optional<std::string_view> task);
    /// Newest first.
    Result<std::vector<std::string>> recentStates(std::string_view pipeline, std::int64_t count);
    /// Hands over each task's name, state and time taken, which is cheaper than reading it whole.
    Result<void>
    visitTasks(RunId id,
               const std::function<void(std::string_view, TaskState, std::optional<Duration>)>& visit);
    /// The boot in which a live attempt was started, or nothing if that is not known.
    Result<std::string> bootOf(RunId id, std::string_view task);
    Result<bool> hasScheduledRun(std::string_view pipeline, Instant slot);
    /// Whether a backfill made since the slot came has a run for it that succeeded, or still may.
    Result<bool> isBackfilled(const RunContext& run);
    /// How many of a backfill's runs may go at once.
    Result<int> parallelismOf(std::int64_t backfill);
    /// The median time of each task that succeeded in at least `fewest` of the pipeline's last 7 runs.
    Result<std::map<std::string, Duration, std::less<>>> usualDurations(std::string_view pipeline,
                                                                        std::size_t fewest = 1);
    /// Without its tasks.
    Result<RunRecord> outline(RunId id);

    /// Some of the runs that ended before `time` and may still have logs.
    Result<std::vector<RunId>> withLogsBefore(Instant time, std::int64_t most);
    Result<void> noteLogsDropped(RunId id);
    /// Deletes some of the runs without logs that ended before `time`, but never a pipeline's newest. Gives
    /// how many.
    Result<std::int64_t> dropBefore(Instant time, std::int64_t most);
    /// So that, in a copy that is restored later, no live attempt is taken for one that never began.
    Result<void> forgetBoots();

private:
    Sqlite& m_database;
};

} // namespace penstock
