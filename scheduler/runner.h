#pragma once

#include "core/state/state.h"
#include "scheduler/process/launcher.h"

namespace penstock {

/// Follows a run. It hears of each change only after the change is recorded.
class RunWatcher {
public:
    virtual ~RunWatcher() = default;

    /// Also called with no actions, as often as `refreshInterval` asks.
    virtual void update(const RunRecord& run, const Plan::Actions& actions) = 0;
    virtual std::optional<Duration> refreshInterval() const { return std::nullopt; }
};

/// Drives the plan for one new run until it ends: what the plan decides is recorded, and then done.
///
/// SIGINT, SIGTERM and SIGHUP cancel the run, so the process must have no other thread. Fails, once the run's
/// processes have ended, only if the state cannot be written.
Result<RunRecord> runToEnd(RunContext context, const std::shared_ptr<const Pipeline>& pipeline,
                           const ProjectSettings& project, State& state, Launcher& launcher,
                           RunWatcher& watcher);

} // namespace penstock
