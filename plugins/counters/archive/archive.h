#pragma once

#include "plugins/counters/counter_settings.h"

namespace penstock::counters {

/// The warehouse table `events.NAME`, partitioned by `dt` and `batch`, with the columns time, key, metric,
/// sums, event and tailer. For one thread at a time.
class Archive {
public:
    /// Both must outlive it.
    Archive(const CounterSettings& settings, const ServiceSetup& setup)
        : m_settings(settings), m_setup(setup) {}

    /// Moves the spool's sealed batches in, and drops the days that are no longer kept. A batch replaces its
    /// own partitions, so doing one again adds nothing.
    Result<void> drain(const std::string& tailer, const std::stop_token& stop);

    /// Runs `SELECT columns FROM` the events of a day, or of all, followed by `rest`. Null if there are none.
    Result<std::unique_ptr<BatchReader>> select(std::string_view columns, std::optional<Date> day,
                                                std::string_view rest);
    /// Writes a tailer's events as JSON Lines, durably, and counts those that the settings take.
    Result<std::int64_t> exportEvents(const std::string& tailer, std::optional<Date> day, const Path& file);

private:
    Result<SqlEngine*> engine();
    Result<std::vector<Date>> days() const;
    Result<void> moveIn(const Path& file, const std::string& tailer);

    const CounterSettings& m_settings;
    const ServiceSetup& m_setup;
    std::unique_ptr<Connection> m_warehouse;
};

} // namespace penstock::counters
