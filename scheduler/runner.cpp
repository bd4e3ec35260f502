#include "scheduler/runner.h"

#include "core/io/stop_signals.h"

namespace penstock {
namespace {

Result<void> record(const Plan& plan, const Plan::Actions& actions, State& state) {
    for (const RunId id : actions.changedRuns) {
        TRY(state.saveRunState(plan.run(id)));
    }
    for (const TaskRef& ref : actions.changedTasks) {
        TRY(state.saveTask(plan.run(ref.run), ref.task));
    }
    for (const AttemptRecord& attempt : actions.changedAttempts) {
        TRY(state.saveAttempt(attempt));
    }
    return {};
}

std::optional<Instant> nextWake(const Plan& plan, const RunWatcher& watcher) {
    const auto interval = watcher.refreshInterval();
    if (!interval) {
        return plan.nextWake();
    }
    return std::min(plan.nextWake().value_or(Instant::max()), currentInstant() + *interval);
}

} // namespace

Result<RunRecord> runToEnd(RunContext context, const std::shared_ptr<const Pipeline>& pipeline,
                           const ProjectSettings& project, State& state, Launcher& launcher,
                           RunWatcher& watcher) {
    const StopSignals signals = TRY(StopSignals::capture());
    Plan plan(project.slots());
    Plan::Actions actions;
    TRY(state.transact([&]() -> Result<void> {
        const Instant now = currentInstant();
        context.id = TRY(state.addRun(context, now));
        plan.addRun(context, pipeline, now);
        actions = plan.advance(now);
        return record(plan, actions, state);
    }));
    const RunRecord& run = plan.run(context.id);
    // The number is new to this state, but a state that was deleted or restored may have used it.
    discard(project.layout().runFolder(context.id));

    while (!hasEnded(run.state)) {
        for (const TaskRef& ref : actions.start) {
            launcher.start(run, *pipeline, ref.task);
        }
        for (const TaskRef& ref : actions.stop) {
            launcher.stop(ref);
        }
        watcher.update(run, actions);

        for (auto& [ref, result] : launcher.wait(signals.descriptor(), nextWake(plan, watcher))) {
            plan.attemptEnded(ref, std::move(result), currentInstant());
        }
        if (signals.take()) {
            plan.cancel(context.id, currentInstant());
        }
        actions = plan.advance(currentInstant());
        if (!actions.changedTasks.empty()) {
            TRY(state.transact([&] { return record(plan, actions, state); })
                    .within("the run cannot be recorded"));
        }
    }
    watcher.update(run, actions);
    discard(project.layout().runScratch(context.id));
    return run;
}

} // namespace penstock
