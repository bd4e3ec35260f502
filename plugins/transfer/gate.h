#pragma once

#include "core/model/result.h"
#include "core/model/task_report.h"

#include <span>

namespace penstock {

/// Refuses to go on if a table that an earlier task checked is now at a version that the run has not passed.
Result<void> requireApproved(std::span<const TableVersion> read, const TaskReport& upstream);

} // namespace penstock
