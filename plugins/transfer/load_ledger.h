#pragma once

#include "core/io/file_lock.h"
#include "plugins/transfer/key_splits.h"
#include "plugins/transfer/load.h"

namespace penstock {

/// What the project remembers of the loads into one served table. Holding it keeps other loads out.
class LoadLedger {
public:
    /// Waits for any load in progress. Fails for a ledger of a later format.
    static Result<LoadLedger> open(const ServedTable& table, Host& host);

    /// The run that last began to write.
    const std::optional<RunStamp>& lastRun() const { return m_lastRun; }
    /// Whether that run's load ended, so that the store holds all of its rows.
    bool isWhole() const { return m_isWhole; }
    Result<KeySplits> splits() const { return KeySplits::read(m_folder / "splits"); }

    /// Call before the first write: from then on the store may hold this run's rows, even if the load fails.
    Result<void> begin(const RunStamp& run, const KeySplits& splits) const;
    Result<void> finish(const RunStamp& run) const;

private:
    LoadLedger(Path folder, FileLock lock) : m_folder(std::move(folder)), m_lock(std::move(lock)) {}
    Result<void> write(const RunStamp& run, bool isWhole) const;

    Path m_folder;
    FileLock m_lock;
    std::optional<RunStamp> m_lastRun;
    bool m_isWhole = true;
};

} // namespace penstock
