#pragma once

#include "scheduler/process/attempt_files.h"

namespace penstock {

/// A process to start.
struct Command {
    std::vector<std::string> arguments;
    std::vector<std::string> environment; ///< `NAME=value`
};

/// The command of a `run` task. Its environment is this process's, less `secrets`, with the run's `PENSTOCK_`
/// variables and the task's `env`.
Result<Command> userCommand(const Attempt& attempt, const AttemptFiles& files,
                            const std::set<Secret>& secrets);

/// The worker for any other task. Of `secrets`, its environment holds only the connections'.
Command workerCommand(const Attempt& attempt, const AttemptFiles& files, const std::set<Secret>& secrets,
                      const Path& program);

/// An entry in the environment of both kinds, which no other attempt has.
std::string markOf(const AttemptFiles& files);

/// The texts to mask: the project's private URLs, the value of each secret that can be read now, and each
/// line of one that has several.
std::vector<std::string> secretTexts(const std::set<Secret>& secrets, const ProjectSettings& project);

/// This process's environment, less `secrets`.
std::vector<std::string> environmentWithout(const std::set<Secret>& secrets);

/// Whether this process was started, however indirectly, by a task of the pipeline.
bool isInsideRunOf(const ProjectLayout& layout, std::string_view pipeline);

} // namespace penstock
