#pragma once

#include "monitor/probes/findings.h"

namespace penstock {

/// Counts the lines that match a log probe's `pattern` and came within its `window`. `memory` is from its
/// last look; without one, it starts at the log's end. A log that was rotated since, by renaming or by
/// copying and truncating, is finished first, if it is still in the folder under a name that starts the same.
Result<Findings> scanLog(const Setting& probe, std::string_view memory, Instant now);

} // namespace penstock
