#pragma once

#include "plugins/counters/logs/log_listing.h"

#include <list>
#include <set>

namespace penstock::counters {

/// A file that is being followed.
struct Log {
    LogRecord record;
    std::optional<LogFile> file{}; ///< Kept open while it is busy, so that it outlives its name.
    bool wasFound = false;         ///< By this process.
    bool wasTruncated = false;
    std::optional<Instant> missingSince{};
    /// The length at which only part of a line was left to read.
    std::int64_t stalledAt = -1;
    std::optional<Instant> lastEvent{};

    bool isAtHand() const { return record.kind != LogRecord::Kind::Gone && !missingSince; }
    bool hasUnread() const {
        return isAtHand() && record.counted < record.length && stalledAt != record.length;
    }
};

/// Bytes that can no longer be counted.
struct Loss {
    std::int64_t bytes = 0; ///< As far as is known.
    std::string cause;
};

/// Keeps the records of logs tied to the files that hold their bytes, through renames, copies, truncation and
/// packing, and starts a record for each file that is new.
class LogFinder {
public:
    struct Findings {
        std::vector<Loss> losses{};
        bool isUnsure = false; ///< A file may be a copy, or only briefly missing. Look again soon.
        std::string trouble{}; ///< Why a log cannot be read.
    };

    /// Rotated files that are older than `since` were there before counting began. `lastLook` is when the
    /// records were last brought up to date. `settings` must outlive it.
    LogFinder(const CounterSettings& settings, std::vector<LogRecord> records, Instant since,
              Instant lastLook);

    std::list<Log>& logs() { return m_logs; }
    const std::list<Log>& logs() const { return m_logs; }

    Findings look(Instant now);
    /// Null if the path has meanwhile gone to another file.
    Result<LogFile*> open(Log& log);

private:
    /// A file that no record has claimed.
    struct Stranger {
        Sighting sighting;
        std::optional<std::string> beginning{};
    };
    using Strangers = std::map<std::string, Stranger>;

    Result<bool> follow(Log& log, Strangers& strangers);
    Result<bool> recognise(Log& log, Strangers& strangers);
    Result<bool> searchNear(Log& log);
    Strangers& strangersIn(const Path& folder);
    void reportMissedSiblings(const Log& log, std::int64_t after);
    Result<void> attach(Log& log, LogFile file, const Sighting& sighting);
    void giveUp(Log& log);
    Result<void> consider(Stranger& stranger);
    Result<bool> isCopyOfALog(Stranger& stranger, LogFile& file);
    void tidy();
    Result<std::string_view> beginningOf(Stranger& stranger) const;
    template <typename T>
    void note(const Result<T>& outcome) {
        if (!outcome) {
            m_findings.trouble = outcome.error().message;
        }
    }

    const CounterSettings& m_settings;
    Instant m_since;
    Instant m_lastLook;
    std::list<Log> m_logs;
    Instant m_now;
    Findings m_findings;
    /// Strangers that need no second look until they change, or a log goes missing.
    std::set<std::string> m_passedOver;
    std::map<std::string, Instant> m_heldSince; ///< By inode.
    // These two last for one look.
    std::map<std::string, std::string> m_beginnings; ///< By the ids of logs.
    std::map<Path, Strangers> m_neighbours;          ///< By folder.
};

} // namespace penstock::counters
