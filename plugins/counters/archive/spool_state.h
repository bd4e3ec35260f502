#pragma once

#include "plugins/counters/counter_settings.h"
#include "plugins/counters/logs/log_record.h"

namespace penstock::counters {

/// A batch of the spool, and how far each log had been seen at its end.
struct SpoolState {
    std::string batch{}; ///< Later ones sort after it. Empty if there is no such state.
    std::vector<LogRecord> logs{};
    std::map<std::string, std::int64_t> sizes{}; ///< Of its files.

    static Result<SpoolState> read(const Path& file);
    /// Durably.
    Result<void> write(const Path& file) const;
};

/// That of the batch that is being filled.
Path currentStateFile(const CounterSettings& settings);
/// That of a sealed batch, in its folder.
constexpr std::string_view sealedStateName = "state.json";
/// That of the last batch in the archive. It is kept in the warehouse, so that nothing is archived twice when
/// the state folder is lost, or restored from a backup.
Path archivedStateFile(const CounterSettings& settings, const std::string& tailer);

} // namespace penstock::counters
