#pragma once

#include "core/io/turn.h"
#include "plugins/counters/counter_settings.h"

namespace penstock::counters {

/// What this host remembers of its tailer, in `tailer.json`.
struct Station {
    std::string tailer;
    Instant since{};         ///< When it first ran.
    bool hasCounted = false; ///< Its checkpoint has been in a store.

    /// Nothing if no tailer has run here.
    static Result<std::optional<Station>> read(const CounterSettings& settings);
    /// Without a name, one is made from the host's and the paths of the logs, so that a second project over
    /// the same files finds the same checkpoint.
    static Result<Station> establish(const CounterSettings& settings, const std::string& tailer);
    Result<void> save(const CounterSettings& settings) const;
};

/// For a Claim.
std::string seatOf(const CounterSettings& settings);

} // namespace penstock::counters
