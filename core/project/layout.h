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
    Path ownerTokenFile() const { return stateFolder() / "token"; }
    /// The daemon's URL, and the certificate that it shows if it has one.
    Path endpointFile() const { return stateFolder() / "endpoint"; }
    Path endpointCertificate() const { return stateFolder() / "endpoint.pem"; }
    Path locksFolder() const { return stateFolder() / "locks"; }
    /// The files of a run's attempts.
    Path runFolder(RunId run) const { return stateFolder() / "runs" / std::to_string(run); }
    /// What a run's tasks leave for each other. Removed when the run ends.
    Path runScratch(RunId run) const { return runFolder(run) / ".scratch"; }
};

} // namespace penstock
