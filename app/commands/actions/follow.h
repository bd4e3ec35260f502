#pragma once

#include "app/client/client.h"
#include "core/io/stop_signals.h"

namespace penstock {

/// Runs that a command has set going and waits for.
struct Followed {
    std::set<RunId> runs;
    std::int64_t afterEvent = 0;
    Json tasks = JsonObject(); ///< An object with their names.
    ApiPath cancel{};          ///< What Ctrl-C calls.
};

/// Readies a process for `follow`. Call it after any wait for a lock, and before the action.
Result<StopSignals> captureInterrupts();

/// Shows the runs' progress until all have ended, and says whether they all succeeded. It outlasts a restart
/// of the daemon.
Result<bool> follow(Client& client, const Followed& followed, const StopSignals& signals);

/// Follows the run in an action's response, if that has not ended, and gives the run as it then is.
Result<Json> followRun(Client& client, const Json& response, const StopSignals& signals);

} // namespace penstock
