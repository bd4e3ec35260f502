#pragma once

#include "core/state/state.h"
#include "scheduler/runner.h"

namespace penstock {

/// Deletes one small batch of the logs, runs and events that are past their time, so that nothing else waits
/// long. Says whether there may be more. Unfinished runs, each pipeline's newest run and the audit log are
/// always kept.
Result<bool> sweep(const ProjectSettings& settings, State& state, Runner& runner, Instant now);

/// Deletes what only swept runs referred to. It reads every run, so call it seldom.
Result<void> sweepLeftovers(const ProjectSettings& settings, State& state, Instant now);

} // namespace penstock
