#pragma once

#include "core/io/file_lock.h"
#include "core/project/layout.h"
#include "core/state/state.h"

// A pipeline's lock is held by the process that runs it and by the shims of its tasks. So runs of one
// pipeline do not overlap, and an unfinished run whose lock is free has been abandoned.
namespace penstock {

/// Takes the lock, and records as cancelled what an earlier holder left unfinished. Calls `onWait` if it has
/// to wait.
Result<FileLock> lockPipeline(const ProjectLayout& layout, State& state, const std::string& pipeline,
                              const std::function<void()>& onWait);

/// Records as cancelled each run whose process was killed, or went down with the machine.
Result<void> settleAbandonedRuns(const ProjectLayout& layout, State& state);

} // namespace penstock
