#pragma once

#include "monitor/raising/deadlines.h"
#include "monitor/raising/task_alerts.h"

namespace penstock {

/// Raises and resolves the alerts about runs and project files. It follows the scheduler's events from a
/// cursor in the state, so whichever process looks next misses nothing that a crash left unseen.
class Watcher {
public:
    /// The references must outlive it.
    Watcher(const Project& project, State& state, Scheduler& scheduler)
        : m_project(project), m_state(state), m_scheduler(scheduler) {}

    /// Inside a transaction. If that is not committed, make a new watcher.
    Result<void> step(AlertBook& book);
    Instant nextWake() const { return m_wake; }

    /// Whether the last step saw events that bear on delivery, and ones of a reloaded project.
    bool sawAlertsChange() const { return m_sawAlertsChange; }
    bool sawProjectChange() const { return m_sawProjectChange; }

private:
    struct Moment {
        AlertBook& book;
        TaskAlerts tasks;
        Deadlines deadlines;
        std::map<RunId, std::optional<RunRecord>> runs{}; ///< Without their tasks.
    };

    Result<void> take(const Event& event, Moment& moment);
    Result<void> takeRunOrTask(const Json& event, Moment& moment);
    Result<void> takeSkipped(const Json& event, Moment& moment);
    Result<void> reviewProject(Moment& moment);
    Result<Instant> expectSlotsWithoutRuns(Moment& moment);
    Result<Instant> lookForSlowTasks(Moment& moment);

    const Project& m_project;
    State& m_state;
    Scheduler& m_scheduler;
    std::optional<Dependencies> m_dependencies;
    /// May be ahead of the state's, over events that changed nothing.
    std::int64_t m_cursor = 0;
    Instant m_wake = Instant::min();
    Instant m_nextLook = Instant::min();
    Forecaster::UsualByRun m_usual;
    Forecaster::UsualByRun m_wellKnown;
    std::map<std::string, Instant> m_lastExpected;
    bool m_sawAlertsChange = false;
    bool m_sawProjectChange = false;
};

} // namespace penstock
