#pragma once

#include "plugins/counters/logs/chunk_reader.h"
#include "plugins/counters/logs/intake_log.h"
#include "plugins/counters/logs/log_finder.h"

#include <deque>

namespace penstock::counters {

/// All that one tailer reads: this host's files and its intake log, a chunk of each in turn.
class Stream {
public:
    /// As for LogFinder.
    Stream(const CounterSettings& settings, std::vector<LogRecord> records, Instant since, Instant lastLook);

    /// Finds what there is to read by now.
    Result<void> look(Instant now);
    /// Hands over one chunk of that. False if there is none left.
    Result<bool> readNext(const ChunkTaker& take);
    /// Hands over again what is left of all that the latest flush had.
    Result<void> reread(const ChunkTaker& take);

    /// Whether the last look left no doubt about any file.
    bool isSure() const { return !m_findings.isUnsure; }
    const std::string& trouble() const { return m_findings.trouble; }
    std::vector<Loss> takeLosses() { return std::exchange(m_losses, {}); }
    /// The time up to which all events have been handed over, if that is known.
    std::optional<Instant> position() const;
    Result<std::int64_t> unreadBytes();
    /// The files that end in a line that is not whole.
    std::vector<std::string> unfinishedFiles() const;

    /// The records, with `from` where the last call left `counted`.
    std::vector<LogRecord> cut();
    /// Removes what Penstock itself wrote and those records have counted, if it came before `before`.
    Result<void> trim(std::span<const LogRecord> committed, Instant before);

private:
    Result<bool> readFile(Log& log, const ChunkTaker& take);
    Result<std::int64_t> readIntake(std::int64_t after, std::int64_t end, const ChunkTaker& take);

    const CounterSettings& m_settings;
    LogRecord m_intake;
    std::optional<IntakeLog> m_intakeLog;
    std::optional<Instant> m_lastPosted;
    std::string m_posted;
    LogFinder m_finder;
    LogFinder::Findings m_findings;
    std::vector<Loss> m_losses;
    std::optional<Instant> m_looked;
    ChunkReader m_reader;
    /// Those with something to read, the next one first. Null stands for the intake log.
    std::deque<Log*> m_turns;
    std::size_t m_chunksRead = 0;
};

} // namespace penstock::counters
