#pragma once

#include "core/io/file_lock.h"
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

/// The right to move this host's checkpoint and spool. A tailer gives it up for anyone who is waiting.
class Turn {
public:
    static Result<Turn> await(const CounterSettings& settings, const std::stop_token& stop);

    bool isWanted() const;

private:
    Turn(FileLock lock, Path queue) : m_lock(std::move(lock)), m_queue(std::move(queue)) {}

    FileLock m_lock;
    Path m_queue; ///< Locked by whoever is next.
};

} // namespace penstock::counters
