#pragma once

#include "core/project/pipeline.h"

namespace penstock {

/// The tasks of a pipeline file, with each `for_each` spread into its items and their needs linked. They
/// point into `contents`. A need that names no task is left out. Fails for a graph past the limits on its
/// size.
Result<std::vector<TaskSpec>> expandTasks(const Setting& contents);

/// The keys of a task's entry that could each say what it does. A sound entry has one.
std::vector<std::string> kindsIn(const Setting& entry);

/// Each cycle in a graph, as a path that ends where it began, up to `most` of them.
std::vector<std::vector<std::size_t>> findCycles(std::span<const std::vector<std::size_t>> edges,
                                                 std::size_t most);

} // namespace penstock
