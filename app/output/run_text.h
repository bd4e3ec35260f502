#pragma once

#include "core/model/json.h"

// Runs and tasks, as the control API gives them, for people.

namespace penstock {

/// How long it took, or has taken so far. Empty if it never started.
std::string elapsedText(const Json& runOrTask);

/// A count of the tasks in each state: `2 succeeded, 1 failed, 1 blocked`.
std::string taskTally(const Json& run);

/// `morning run 17 for 2013-02-08`
std::string runTitle(const Json& run);

/// The title, the state, and the time taken with the tally, or what it waits for. One line without its end.
std::string runSummary(const Json& run);

/// An instant's date and time of day, in the zone that it was given in.
std::string shortTime(std::string_view instant);

/// Each as `FILE:LINE: message` on a line of its own.
std::string problemLines(const Json& problems);

} // namespace penstock
