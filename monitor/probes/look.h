#pragma once

#include "monitor/errands.h"
#include "monitor/probes/findings.h"
#include "monitor/probes/probe_spec.h"

// One look by a probe other than a `run`, which `penstock probe` takes. `memory` is from the look before.
namespace penstock {

Errands::Order lookOrder(const ProbeSpec& probe, const ProjectSettings& project, const Path& program,
                         const std::string& memory);
/// They may repeat a secret.
Findings findingsOf(const Errands::Ending& ending, const std::string& memory);

} // namespace penstock
