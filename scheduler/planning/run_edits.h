#pragma once

#include "core/project/pipeline.h"

// What operators do to a run's record. A call that fails may leave the record half changed, so pass a copy.

namespace penstock {

/// Makes the run one of `pipeline`: its tasks are matched by name, those that are new are waiting, and its
/// parameters take the pipeline's defaults. Refuses if a task with a live attempt is gone, or has changed
/// between a wait and other work.
Result<void> alignRun(RunRecord& run, const Pipeline& pipeline);

/// Lets tasks of an aligned run go again, with all that need them: those named in `from`, or if that is
/// empty, those that failed, are between attempts, were blocked or were cancelled. Unless `hasScratch`, so do
/// those that built their `tmp` tables. Refuses if one has a live attempt. Gives how many are to run.
Result<std::size_t> reopenTasks(RunRecord& run, const Pipeline& pipeline, std::span<const std::string> from,
                                bool hasScratch);

/// Overrides how a task ended, or will end. What it had held back is decided afresh, and
/// cleaned up after again. Gives the positions
/// marked.
Result<std::vector<std::size_t>> markTask(RunRecord& run, const Pipeline& pipeline, std::string_view name,
                                          TaskState state, const std::string& message);

} // namespace penstock
