#include "plugins/counters/logs/stream.h"

#include <algorithm>

namespace penstock::counters {

using namespace std::chrono_literals;

namespace {

using Kind = LogRecord::Kind;

constexpr std::size_t mostKeptOpen = 100;

LogRecord takeIntake(std::vector<LogRecord>& records) {
    const auto found = std::ranges::find(records, Kind::Intake, &LogRecord::kind);
    const LogRecord intake = found != records.end() ? *found : LogRecord{"intake", Kind::Intake};
    std::erase_if(records, [](const LogRecord& record) { return record.kind == Kind::Intake; });
    return intake;
}

// Such a log takes room on the disk, and so is read to its end before any other.
bool isUnpacked(const Log* log) {
    return log != nullptr && log->file && log->file->isPacked();
}

// Nothing more will be added to its last line.
bool isFinished(const Log& log, Instant now) {
    return log.record.kind == Kind::Rotated && now - instantOfFileTime(log.record.modified) > 1min;
}

} // namespace

Stream::Stream(const CounterSettings& settings, std::vector<LogRecord> records, Instant since,
               Instant lastLook)
    : m_settings(settings),
      m_intake(takeIntake(records)),
      m_finder(settings, std::move(records), since, lastLook) {}

Result<void> Stream::look(Instant now) {
    m_looked = now;
    m_findings = m_finder.look(now);
    m_losses.append_range(m_findings.losses);
    if (!m_intakeLog && pathExists(IntakeLog::fileIn(m_settings.folder))) {
        m_intakeLog = TRY(IntakeLog::open(m_settings.folder));
    }
    const auto extent = m_intakeLog ? TRY(m_intakeLog->extent()) : IntakeLog::Extent();
    m_intake.length = extent.last;
    if (const std::int64_t gone = extent.last < m_intake.seen ? m_intake.seen : extent.trimmed;
        m_intake.counted < gone) {
        m_losses.emplace_back(0, "posted events that the store lacks are no longer in the intake log");
        m_intake.from = m_intake.counted = gone;
        m_intake.seen = std::max(m_intake.seen, gone);
    }

    m_turns.clear();
    if (m_intake.counted < m_intake.length) {
        m_turns.push_back(nullptr);
    }
    for (Log& log : m_finder.logs()) {
        log.stalledAt = isFinished(log, now) ? -1 : log.stalledAt;
        if (log.hasUnread()) {
            m_turns.push_back(&log);
        }
    }
    if (!m_turns.empty()) {
        std::ranges::rotate(m_turns,
                            m_turns.begin() + static_cast<std::ptrdiff_t>(m_chunksRead % m_turns.size()));
    }
    std::ranges::stable_partition(m_turns, isUnpacked);
    return {};
}

Result<bool> Stream::readNext(const ChunkTaker& take) {
    if (m_turns.empty()) {
        return false;
    }
    Log* log = m_turns.front();
    m_turns.pop_front();
    ++m_chunksRead;
    if (log == nullptr) {
        const bool isArchived = m_intake.counted < m_intake.seen;
        m_intake.counted =
            TRY(readIntake(m_intake.counted, isArchived ? m_intake.seen : m_intake.length, take));
        m_intake.seen = std::max(m_intake.seen, m_intake.counted);
    }
    if (log == nullptr ? m_intake.counted < m_intake.length : TRY(readFile(*log, take))) {
        isUnpacked(log) ? m_turns.push_front(log) : m_turns.push_back(log);
    }
    return true;
}

// Whether it has more.
Result<bool> Stream::readFile(Log& log, const ChunkTaker& take) {
    LogRecord& record = log.record;
    const bool isArchived = record.counted < record.seen;
    const bool wasOpen = log.file.has_value();
    const auto file = m_finder.open(log);
    const auto piece =
        !file ? Failure(file.error())
        : *file == nullptr
            ? std::nullopt
            : m_reader.read(**file, record, record.counted, isArchived ? record.seen : record.length,
                            isArchived || (*file)->isPacked() || isFinished(log, *m_looked));
    if (!piece) {
        m_findings.trouble = piece.error().message;
        return false;
    }
    if (!*piece) {
        // Have the next look examine it afresh.
        record.diskBytes = -1;
        m_findings.isUnsure = true;
        return false;
    }
    if (const auto last = TRY(take((*piece)->chunk))) {
        log.lastEvent = last;
    }
    log.stalledAt = (*piece)->end == record.counted ? record.length : -1;
    m_reader.advance(record, **piece);
    if (log.file->isPacked() ? !log.hasUnread() : !wasOpen && m_turns.size() > mostKeptOpen) {
        log.file.reset();
    }
    return log.hasUnread();
}

Result<std::int64_t> Stream::readIntake(std::int64_t after, std::int64_t end, const ChunkTaker& take) {
    m_posted.clear();
    const std::int64_t reached = TRY(m_intakeLog->read(after, end, m_posted));
    const std::size_t size = m_posted.size();
    m_posted.append(chunkPadding, ' ');
    m_lastPosted = TRY(take({.text = std::string_view(m_posted).substr(0, size),
                             .source = "posted events",
                             .isArchived = after < m_intake.seen}));
    return reached;
}

Result<void> Stream::reread(const ChunkTaker& take) {
    for (std::int64_t at = m_intake.from; m_intakeLog && at < m_intake.counted;) {
        at = TRY(readIntake(at, m_intake.counted, take));
    }
    for (Log& log : m_finder.logs()) {
        const LogRecord& record = log.record;
        for (std::int64_t at = record.from; log.isAtHand() && at < record.counted;) {
            LogFile* file = TRY(m_finder.open(log));
            const auto piece =
                file != nullptr ? TRY(m_reader.read(*file, record, at, record.counted, true)) : std::nullopt;
            if (!piece) {
                return fail(Error::Kind::Superseded, "{} was rotated while it was read again", record.path);
            }
            TRY(take(piece->chunk));
            at = piece->end;
        }
        if (m_finder.logs().size() > mostKeptOpen && record.kind == Kind::Named) {
            log.file.reset();
        }
    }
    return {};
}

std::optional<Instant> Stream::position() const {
    std::optional<Instant> slowest = isSure() && trouble().empty() ? m_looked : std::nullopt;
    for (const Log* log : m_turns) {
        // An export is in no order of time.
        slowest = std::min(slowest, log == nullptr                     ? m_lastPosted
                                    : log->record.kind == Kind::Export ? std::nullopt
                                                                       : log->lastEvent);
    }
    return slowest;
}

Result<std::int64_t> Stream::unreadBytes() {
    std::int64_t bytes = m_intakeLog ? TRY(m_intakeLog->bytesAfter(m_intake.counted)) : 0;
    for (const Log& log : m_finder.logs()) {
        bytes += log.isAtHand() ? log.record.length - log.record.counted : 0;
    }
    return bytes;
}

std::vector<std::string> Stream::unfinishedFiles() const {
    std::vector<std::string> paths;
    for (const Log& log : m_finder.logs()) {
        if (log.isAtHand() && log.stalledAt == log.record.length) {
            paths.push_back(log.record.path);
        }
    }
    return paths;
}

std::vector<LogRecord> Stream::cut() {
    std::vector<LogRecord> records;
    const auto add = [&](LogRecord& record) {
        records.push_back(record);
        record.from = record.counted;
    };
    add(m_intake);
    for (Log& log : m_finder.logs()) {
        add(log.record);
    }
    return records;
}

Result<void> Stream::trim(std::span<const LogRecord> committed, Instant before) {
    for (const LogRecord& record : committed) {
        if (record.kind == Kind::Intake && m_intakeLog) {
            TRY(m_intakeLog->trim(record.counted, before));
        } else if (record.kind == Kind::Export && record.counted == record.seen) {
            std::erase_if(m_finder.logs(), [&](const Log& log) { return log.record.id == record.id; });
            discard(record.path);
        }
    }
    return {};
}

} // namespace penstock::counters
