#pragma once

#include "tests/support/test_project.h"

namespace penstock {

/// Tasks `t0`, `t1`… that run /bin/true.
std::string tasksYaml(int count, bool isChain);

/// Copies the newest run, with its tasks and attempts, into a hundred days of each of so many pipelines.
/// `name` is SQL for the name of the pipeline of copy number `i`.
void addHistory(const TestProject& project, int pipelines, std::string_view name);

/// 1,000 scheduled pipelines `feed0`… of 10 tasks, with 100 stored runs each.
void fillLargeProject(const TestProject& project);

} // namespace penstock
