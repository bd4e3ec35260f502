#pragma once

#include "plugins/counters/archive/spool_state.h"
#include "plugins/counters/events/event_parser.h"

namespace penstock::counters {

/// Events on their way to the archive: `spool/BATCH/DATE`, text with the columns time (in milliseconds), key,
/// metric, sums and event. It keeps its own records of how far each log has been seen, in step with its
/// files, so that an event gets here once whatever becomes of the store.
class Spool {
public:
    /// Bytes that JSON cannot hold, so that an event seldom needs quoting.
    static constexpr char delimiter = '\x1f';
    static constexpr char quote = '\x01';

    /// Drops what was not committed, and seals the rest. For the holder of the turn. `settings` must outlive
    /// it.
    static Result<Spool> open(const CounterSettings& settings, const std::string& tailer);
    /// The folders of the batches that are sealed, oldest first. For anyone.
    static Result<std::vector<Path>> sealedBatches(const CounterSettings& settings);

    /// As of the last commit.
    const std::vector<LogRecord>& logs() const { return m_state.logs; }

    /// One that is older than the archive keeps is left out.
    void add(const Event& event, std::string_view json);
    /// Frees the memory of what was added.
    Result<void> write();
    /// Makes all that was added durable, together with the records that have seen it.
    Result<void> commit(const std::vector<LogRecord>& logs);

    /// Whether the batch is old or large enough.
    bool isDue(Instant now) const;
    /// Starts a new batch. Call it only just after `open` or `commit`.
    Result<void> seal();

private:
    struct Day {
        std::int64_t bytes = 0;
        bool isDirty = false;
        TextBuffer unwritten{};
    };

    explicit Spool(const CounterSettings& settings);

    Result<void> dropUncommitted();
    Path batchFolder() const;
    std::string fileNameOf(Minute day) const;

    const CounterSettings* m_settings;
    SpoolState m_state;
    Instant m_began;
    std::map<Minute, Day> m_days;
    WindowClock m_clock;
    Minute m_firstKept = 0;
    TextBuffer m_sums;
};

} // namespace penstock::counters
