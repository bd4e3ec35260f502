#pragma once

#include "core/project/project.h"

namespace penstock {

/// A process to start.
struct Command {
    std::vector<std::string> arguments;
    std::vector<std::string> environment; ///< `NAME=value`
};

/// The command of a `run` task. Its environment is this process's, less every secret of the project, with the
/// run's `PENSTOCK_` variables and the task's `env`.
Result<Command> userCommand(const Project& project, const RunContext& run, const TaskSpec& task, int attempt);

/// The worker for any other task. Of the project's secrets, its environment holds only the connections'.
Command workerCommand(const Project& project, const Path& program, const Path& order);

/// The value of each secret of the project that can be read now.
std::vector<std::string> readableSecrets(const Project& project);

/// Whether this process was started, however indirectly, by a task of the pipeline.
bool isInsideRunOf(const ProjectLayout& layout, std::string_view pipeline);

} // namespace penstock
