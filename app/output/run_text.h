#pragma once

#include "core/model/run.h"

namespace penstock {

/// How long something took, or has taken so far. Empty if it never started.
std::string elapsedText(std::optional<Instant> started, std::optional<Instant> ended);
/// A count of the tasks in each state: `2 succeeded, 1 failed, 1 blocked`.
std::string taskTally(const RunRecord& run);
/// `morning run 17 for 2013-02-08`
std::string runTitle(const RunContext& run);
/// The title, the state, the time taken and the tally, on one line without its end.
std::string runSummary(const RunRecord& run);

} // namespace penstock
