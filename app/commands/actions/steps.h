#pragma once

#include "app/commands/commands.h"

// What the commands that act on runs have in common.

namespace penstock {

/// Says so if an action went ahead with the last good version of a file.
void warnOfProblems(const Json& response);

/// Runs that are at work must be followed, or a new run could overlap them. Those that only wait are left for
/// a daemon.
inline bool hasBegun(const RunRecord& run) {
    return run.state == RunState::Running;
}

/// Takes on a pipeline that the user named, with its runs that have begun.
Result<void> takeOnNamed(Client& client, const std::string& pipeline);

/// A run, or an action's response about one, as a line or as JSON.
Result<void> printRun(Json run, const Options& options);

Failure needsDaemon(std::string_view what, std::string_view otherwise);

} // namespace penstock
