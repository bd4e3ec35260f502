#pragma once

#include "core/io/file.h"
#include "core/model/run.h"

namespace penstock {

/// Where a project keeps things.
struct ProjectLayout {
    Path folder; ///< Absolute.

    Path settingsFile() const { return folder / "penstock.yaml"; }
    Path pipelinesFolder() const { return folder / "pipelines"; }
    Path stateFolder() const { return folder / ".penstock"; }
    Path stateFile() const { return stateFolder() / "state.db"; }
    /// Locked for as long as a run of the pipeline has a process left.
    Path pipelineLock(std::string_view pipeline) const { return stateFolder() / "locks" / pipeline; }
    /// The files of a run's attempts.
    Path runFolder(RunId run) const { return stateFolder() / "runs" / std::to_string(run); }
    /// What a run's tasks leave for each other. Removed when the run ends.
    Path runScratch(RunId run) const { return runFolder(run) / ".scratch"; }
};

} // namespace penstock
