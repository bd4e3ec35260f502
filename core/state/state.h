#pragma once

#include "core/io/sqlite.h"
#include "core/model/run.h"

namespace penstock {

/// The record of a project's runs. Any number of processes may open it; each is for one thread.
class State {
public:
    /// Creates or migrates the file. One from a newer version is refused, and left as it was.
    static Result<State> open(const Path& file);

    /// Groups writes into one commit, which is on disk when it returns.
    Result<void> transact(const std::function<Result<void>()>& writes) { return m_database.transact(writes); }

    /// Stores a run without its tasks, and gives it its number.
    Result<RunId> addRun(const RunContext& context, Instant started);
    Result<void> saveRunState(const RunRecord& run);
    Result<void> saveTask(const RunRecord& run, std::size_t position);
    Result<void> saveAttempt(const AttemptRecord& attempt);
    /// Ends as cancelled all that is unfinished in a run, when the process that ran it is gone.
    Result<void> abandon(RunId id, Instant now);

    /// Newest first.
    Result<std::vector<RunRecord>> runs(std::string_view pipeline, std::int64_t limit,
                                        RunId newest = INT64_MAX);
    /// The pipeline of each run that has not ended, by the run's number.
    Result<std::map<RunId, std::string>> unfinishedRuns();

private:
    explicit State(Sqlite database) : m_database(std::move(database)) {}

    Result<void> readTasks(RunRecord& run);

    Sqlite m_database;
};

} // namespace penstock
