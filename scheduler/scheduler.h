#pragma once

#include "scheduler/planning/backfill.h"
#include "scheduler/planning/plan.h"
#include "scheduler/planning/run_queue.h"
#include "scheduler/roster.h"
#include "scheduler/waits.h"

namespace penstock {

/// Owns the runs of a project, or some of them: it decides, records what it decided, and only then acts. It
/// reads no clock and never waits, so its caller wakes it when the runner has news and at `nextWake`.
///
/// Its memory is only a cache of the state. If a commit fails, or the runner does, nothing more is started,
/// and a later call rebuilds it all from the state, as after a crash. For one thread.
class Scheduler {
public:
    /// Without a daemon a command takes on only some of the unfinished runs, and follows no schedule.
    using Scope = std::function<bool(const RunRecord&)>;

    /// A daemon's has no `scope`. The references must outlive it.
    Scheduler(const Project& project, State& state, Runner& runner, Instant now, Scope scope = {});

    /// Does all that is due. The first call takes up the unfinished runs.
    Result<void> step(Instant now);
    std::optional<Instant> nextWake() const;
    /// Call after the project was refreshed. It takes effect in the next step or action.
    void projectChanged() { m_hasProjectChanged = true; }
    /// For a caller that only asks questions, in place of a first step.
    Result<void> lookOnly(Instant now) { return m_roster.load(m_project, now); }

    // Operator actions. Each is audited, is on disk when it returns, and takes a step. One that fails changes
    // nothing.
    Result<RunId> trigger(const std::string& pipeline, const RunRequest& request, const Actor& actor);
    /// Gives the backfill's number, or 0 if it had nothing to run.
    Result<std::int64_t> backfill(const std::string& pipeline, const BackfillRequest& request,
                                  const Actor& actor);
    Result<void> setPaused(const std::string& pipeline, bool isPaused, const Actor& actor);
    /// Cancelling a run again kills its processes at once.
    Result<void> cancel(RunId id, const Actor& actor);
    Result<void> cancelBackfill(std::int64_t backfill, const Actor& actor);
    /// Takes the files as they are now. Gives how many tasks are to run again.
    Result<std::size_t> retry(RunId id, const std::vector<std::string>& from, const std::set<Guard>& allowed,
                              const Actor& actor);
    Result<void> mark(RunId id, const std::string& task, TaskState state, const std::string& reason,
                      const Actor& actor);

    /// The version that a new run would take.
    Result<PipelinePtr> pipeline(const std::string& name) const;
    /// The version that a run which has begun took.
    Result<PipelinePtr> pipelineOf(const RunRecord& run);
    Result<std::vector<RunContext>> previewBackfill(const std::string& name, const BackfillRequest& request,
                                                    Instant now);
    /// What a waiting run waits for.
    std::string whyWaiting(const RunRecord& run) const;
    /// The same for each task of a running run; empty for one that does not wait.
    Result<std::vector<std::string>> whyTasksWait(const RunRecord& run, Instant now);

    bool isDaemon() const { return !m_scope; }
    /// Why nothing can be started, if that is so.
    const std::optional<Error>& trouble() const { return m_trouble; }
    const Roster& roster() const { return m_roster; }
    const Plan& plan() const { return m_plan; }
    const RunQueue& queue() const { return m_queue; }
    const Waits& waits() const { return m_waits; }

private:
    /// What is to be done once the open transaction is committed.
    struct Effects {
        std::vector<std::pair<AttemptId, bool>> ensure; ///< With whether it may be started.
        std::vector<std::pair<AttemptId, bool>> stop;   ///< With whether to kill.
        std::vector<AttemptId> forget;
        std::vector<RunId> succeeded;
    };

    Result<void> change(Instant now, const std::function<Result<void>()>& work);
    Result<void> recover(Instant now);
    Result<void> takeUp(RunRecord run, Instant now);
    Result<void> advance(Instant now);
    Result<bool> makeWay(Instant now);
    Result<void> admit(RunId id, Instant now);
    Result<void> record(const Plan::Actions& actions);
    Result<void> act();

    Result<RunId> enqueueNew(RunContext context, Trigger trigger, std::int64_t backfill, Instant now);
    Result<void> enqueue(const RunRecord& run);
    Result<void> addToPlan(RunRecord run, PipelinePtr pipeline, Instant now);
    Result<void> saveRun(const RunRecord& run);
    Result<void> announce(const RunRecord& run, const TaskRecord& task);
    std::optional<TaskRef> findLive(const AttemptId& id) const;
    void stopTask(const RunRecord& run, const TaskRecord& task, bool kills);
    Result<void> cancelRun(RunRecord run, Instant now);
    Result<RunRecord> runToEdit(RunId id);
    Result<void> saveEdited(RunRecord run, PipelinePtr pipeline, Instant now);
    RunQueue::Terms termsOf(const std::string& pipeline) const;
    Roster::IsHeld isHeld() const;

    const Project& m_project;
    State& m_state;
    Runner& m_runner;
    Scope m_scope;
    Definitions m_definitions;
    Roster m_roster;
    RunQueue m_queue;
    Plan m_plan;
    Waits m_waits;
    Effects m_effects;
    bool m_isStale = true;
    bool m_hasProjectChanged = false;
    std::optional<Error> m_trouble;
    Instant m_troubleTime;
};

} // namespace penstock
