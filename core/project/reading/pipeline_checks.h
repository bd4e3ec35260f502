#pragma once

#include "core/model/run.h"
#include "core/model/setting.h"
#include "core/project/reading/problems.h"

// The checks on a pipeline file that its schema cannot state.

namespace penstock {

/// `tasks.NAME`, for messages.
std::string placeOf(const Setting& task);

/// Checks the parameters, instances and schedule against each other. Returns the names of all the parameters.
std::set<std::string> checkParamsAndSchedule(const Setting& contents, Problems& problems);

void checkKeysFitKind(const Setting& task, const std::string& kind, Problems& problems);

/// The `needs` of a file's tasks, which must outlive it.
class NeedsGraph {
public:
    /// Reports each need that names no task, and each cycle.
    NeedsGraph(const Setting& tasks, Problems& problems);

    /// Fails unless `{{ tasks.NAME.KEY }}` could have a value in the task at this position.
    Result<void> checkOutputUse(std::size_t task, std::string_view nameAndKey) const;

private:
    const Setting& m_tasks;
    std::map<std::string_view, std::size_t> m_positions;
    std::vector<std::vector<std::size_t>> m_needs;
};

} // namespace penstock
