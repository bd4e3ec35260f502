#include "plugins/counters/logs/log_finder.h"

#include "core/io/fingerprint.h"
#include "core/model/log.h"
#include "core/model/text.h"

#include <algorithm>
#include <ranges>

namespace penstock::counters {

using namespace std::chrono_literals;

namespace {

using Kind = LogRecord::Kind;
using Name = Sighting::Name;

// A listing can miss a file that is being renamed.
constexpr auto longestAbsence = 1s;
// How long after a copy is made its original may still be truncated.
constexpr auto copyingTime = 10s;
// How long a writer may go on using a file that has been rotated.
constexpr auto lingeringTime = 5min;
constexpr auto memoryOfGone = 30 * 24h;
constexpr std::size_t mostLogs = 20'000;
constexpr std::size_t mostOpenFiles = 200;

std::string versionOf(const FileStatus& status) {
    return fmt::format("{} {} {}", status.inode, status.bytes, status.modified);
}

void forget(Log& log, Instant now) {
    log.record.kind = Kind::Gone;
    log.record.modified = std::chrono::nanoseconds(now.time_since_epoch()).count();
    log.file.reset();
    log.missingSince.reset();
}

} // namespace

LogFinder::LogFinder(const CounterSettings& settings, std::vector<LogRecord> records, Instant since,
                     Instant lastLook)
    : m_settings(settings), m_since(since), m_lastLook(lastLook) {
    for (LogRecord& record : records) {
        m_logs.emplace_back(std::move(record));
    }
}

LogFinder::Findings LogFinder::look(Instant now) {
    m_now = now;
    auto sightings = listLogs(m_settings);
    if (!sightings) {
        return {.trouble = sightings.error().message};
    }
    Strangers strangers;
    for (auto& [inode, sighting] : *sightings) {
        strangers.try_emplace(inode, std::move(sighting));
    }
    std::vector<Log*> displaced;
    for (Log& log : m_logs) {
        const auto isInPlace = log.record.kind == Kind::Gone ? true : follow(log, strangers);
        note(isInPlace);
        if (isInPlace == false) {
            displaced.push_back(&log);
        }
    }
    std::vector<std::pair<const Log*, std::int64_t>> foundElsewhere;
    for (Log* log : displaced) {
        const bool isOverdue = log->missingSince && now - *log->missingSince >= longestAbsence;
        auto isFound = recognise(*log, strangers);
        if (isFound == false && (log->missingSince == now || isOverdue)) {
            const bool wasWatched = log->wasFound;
            const std::int64_t modified = log->record.modified;
            isFound = searchNear(*log);
            if (isFound == true && !wasWatched) {
                foundElsewhere.emplace_back(log, modified);
            }
        }
        note(isFound);
        if (isFound == false && isOverdue) {
            giveUp(*log);
        }
        m_findings.isUnsure |= log->missingSince.has_value();
    }
    for (const auto& [log, modified] : foundElsewhere) {
        reportMissedSiblings(*log, modified);
    }
    // An original comes before its copies.
    std::vector rest(std::from_range, strangers | std::views::values | std::views::as_rvalue);
    std::ranges::sort(rest, {}, [](const Stranger& one) {
        return std::pair(one.sighting.name, -one.sighting.status.bytes);
    });
    for (Stranger& stranger : rest) {
        // While a log cannot be read, there is no telling whether this is the same.
        if (m_findings.trouble.empty() || displaced.empty()) {
            note(consider(stranger));
        }
    }
    tidy();
    return std::exchange(m_findings, {});
}

Result<LogFile*> LogFinder::open(Log& log) {
    if (!log.file && pathExists(log.record.path)) {
        LogFile file = TRY(LogFile::open(log.record.path, m_settings.folder));
        if (TRY(file.status()).inode == log.record.inode) {
            log.file = std::move(file);
        }
    }
    return log.file ? &*log.file : nullptr;
}

// False if its bytes are to be sought in another file.
Result<bool> LogFinder::follow(Log& log, Strangers& strangers) {
    LogRecord& record = log.record;
    auto listed = strangers.extract(record.inode);
    const auto atPath = listed ? std::nullopt : FileStatus::of(record.path);
    const bool keepsPath = atPath && atPath->inode == record.inode;
    if (keepsPath && record.kind == Kind::Named && !log.wasFound) {
        // `logs` has been changed to leave it out.
        forget(log, m_now);
        return true;
    }
    const auto status = listed      ? listed.mapped().sighting.status
                        : keepsPath ? atPath
                        : log.file  ? std::optional(TRY(log.file->status()))
                                    : std::nullopt;
    if (listed) {
        record.path = listed.mapped().sighting.path;
    }
    bool isIntact = status && !log.wasTruncated;
    if (isIntact && (status->bytes != record.diskBytes || status->modified != record.modified)) {
        // Until it has been read, it may turn out to be packed, or be truncated unnoticed.
        if (record.seen == 0 && listed) {
            log.file.reset();
            m_passedOver.clear();
        }
        LogFile* file = TRY(open(log));
        if (file == nullptr) {
            m_findings.isUnsure = true;
            return true;
        }
        isIntact = TRY(file->matches(record));
        log.wasTruncated = !isIntact;
        if (isIntact) {
            record.length = TRY(file->length());
            record.diskBytes = status->bytes;
            record.modified = status->modified;
        }
    }
    if (!isIntact) {
        strangers.insert(std::move(listed));
        log.file.reset();
        log.missingSince = log.missingSince.value_or(m_now);
        return false;
    }
    if (record.kind != Kind::Export) {
        record.kind = listed && listed.mapped().sighting.name == Name::Matching ? Kind::Named : Kind::Rotated;
    }
    log.wasFound = true;
    log.missingSince.reset();
    const bool isQuiet = m_now - status->changed > (status->isDeleted ? copyingTime : lingeringTime);
    if (!listed && isQuiet && record.kind == Kind::Rotated && record.counted == record.length) {
        forget(log, m_now);
        m_passedOver.clear();
        return true;
    }
    // It may have been replaced by a longer or a packed version of itself.
    return !status->isDeleted;
}

Result<std::string_view> LogFinder::beginningOf(Stranger& stranger) const {
    if (!stranger.beginning) {
        stranger.beginning = TRY(TRY(LogFile::open(stranger.sighting.path, m_settings.folder)).beginning());
    }
    return *stranger.beginning;
}

Result<bool> LogFinder::recognise(Log& log, Strangers& strangers) {
    LogRecord& record = log.record;
    for (const bool takesShorter : {false, true}) {
        for (auto& [inode, stranger] : strangers) {
            const bool isSameFile = inode == record.inode && !log.wasTruncated;
            if (!isSameFile && !beginsLike(beginningOf(stranger).value_or(""), record)) {
                continue;
            }
            auto file = LogFile::open(stranger.sighting.path, m_settings.folder);
            const auto length = file ? file->length() : Failure(file.error());
            // A file that is still open need not make do with less.
            if (!length || (log.file && *length < record.length)) {
                continue;
            }
            const std::int64_t lost =
                std::max(record.seen, record.length) - std::max(record.counted, *length);
            // What was written between the copy and the truncation has been read from the original.
            if (takesShorter && log.wasTruncated && inode != record.inode && *length < record.seen &&
                *length >= fingerprintBytes &&
                stranger.sighting.status.changed >= instantOfFileTime(record.modified) - copyingTime) {
                record.seen = *length;
                record.counted = std::min(record.counted, *length);
                record.tail = fingerprint(TRY(file->read(*length - fingerprintBytes, fingerprintBytes)));
            }
            if (TRY(file->matches(record))) {
                if (lost > 0) {
                    m_findings.losses.emplace_back(lost, record.path + " had more than its copy has");
                }
                TRY(attach(log, std::move(*file), stranger.sighting));
                strangers.erase(std::string(inode));
                return true;
            }
        }
    }
    return false;
}

// Further away, files are other programs', and only the one with its inode is opened.
Result<bool> LogFinder::searchNear(Log& log) {
    const Path folder = Path(log.record.path).parent_path();
    if (TRY(recognise(log, strangersIn(folder)))) {
        return true;
    }
    Strangers moved;
    moved.insert(strangersIn(folder.parent_path()).extract(log.record.inode));
    return recognise(log, moved);
}

LogFinder::Strangers& LogFinder::strangersIn(const Path& folder) {
    const auto [entry, isNew] = m_neighbours.try_emplace(folder);
    if (isNew) {
        for (auto& [inode, sighting] : listFiles(folder)) {
            entry->second.try_emplace(inode, std::move(sighting));
        }
        for (const Log& log : m_logs) {
            if (log.isAtHand()) {
                entry->second.erase(log.record.inode);
            }
        }
    }
    return entry->second;
}

// A log has turned up under a name that `logs` does not lead to. Later ones of that kind were never seen, but
// may as well be another program's.
void LogFinder::reportMissedSiblings(const Log& log, std::int64_t after) {
    const auto shapeOf = [](std::string path) {
        std::erase_if(path, isDigit);
        return path.ends_with(".gz") ? path.substr(0, path.size() - 3) : path;
    };
    for (const auto& [inode, stranger] : strangersIn(Path(log.record.path).parent_path())) {
        const auto& [path, status, name] = stranger.sighting;
        if (status.modified > after && status.bytes > 0 && shapeOf(path) == shapeOf(log.record.path) &&
            std::ranges::none_of(m_logs, [&](const Log& other) { return other.record.inode == inode; })) {
            m_findings.losses.emplace_back(
                0, fmt::format("{} may be a log that came and went while the tailer was down; if so, copy it "
                               "to a name that `logs` matches",
                               path.native()));
        }
    }
}

Result<void> LogFinder::attach(Log& log, LogFile file, const Sighting& sighting) {
    const FileStatus status = TRY(file.status());
    LogRecord record = log.record;
    record.kind = record.kind == Kind::Export       ? Kind::Export
                  : sighting.name == Name::Matching ? Kind::Named
                                                    : Kind::Rotated;
    record.path = sighting.path;
    record.inode = status.inode;
    record.diskBytes = status.bytes;
    record.modified = status.modified;
    record.length = TRY(file.length());
    log = {std::move(record), std::move(file), true};
    // It is opened again when it is read.
    if (m_logs.size() > mostOpenFiles || log.file->isPacked()) {
        log.file.reset();
    }
    return {};
}

void LogFinder::giveUp(Log& log) {
    const LogRecord& record = log.record;
    const std::int64_t unread = std::max(record.seen, record.length) - record.counted;
    const bool wasBusy = record.kind == Kind::Named && m_lastLook - instantOfFileTime(record.modified) < 24h;
    const std::string_view fate = log.wasTruncated ? "truncated or rewritten" : "removed";
    const std::size_t known = m_findings.losses.size();
    // One that was never read cannot be recognised, and is counted afresh under its rotated name.
    const bool hasHeir = record.seen == 0 && std::ranges::any_of(m_logs, [&](const Log& other) {
                             return other.wasFound && other.record.kind == Kind::Rotated &&
                                    other.record.path.starts_with(record.path) &&
                                    other.record.modified >= record.modified && &other != &log;
                         });
    if (unread > 0 && !hasHeir) {
        m_findings.losses.emplace_back(unread, fmt::format("{} was {} with at least {} still to count",
                                                           record.path, fate, counted(unread, "byte")));
    } else if (!hasHeir && (log.wasTruncated || (!log.wasFound && wasBusy))) {
        m_findings.losses.emplace_back(
            0,
            fmt::format("{} was {}, with whatever it had gained since it was last read", record.path, fate));
    }
    if (m_findings.losses.size() > known && pathExists(record.path)) {
        m_findings.losses.back().cause +=
            ". The file there now is counted from its start, so if it was only edited, its lines count twice";
    }
    forget(log, m_now);
    m_passedOver.clear();
}

Result<void> LogFinder::consider(Stranger& stranger) {
    const Sighting& sighting = stranger.sighting;
    const bool isFresh = m_now - sighting.status.changed < copyingTime;
    const bool isRotated = sighting.name == Name::Rotated;
    if (m_passedOver.contains(versionOf(sighting.status)) ||
        (isRotated &&
         (instantOfFileTime(sighting.status.modified) < m_since || sighting.status.bytes == 0))) {
        return {};
    }
    auto file = LogFile::open(sighting.path, m_settings.folder);
    const auto length = file ? file->length() : Failure(file.error());
    if (!length || TRY(file->status()).inode != sighting.status.inode) {
        // It has just been renamed, or is still being packed.
        const bool isPassing = length || !pathExists(sighting.path) || (file && isFresh);
        m_findings.isUnsure |= isPassing;
        return isPassing ? Result<void>() : Failure(length.error());
    }
    stranger.beginning = TRY(file->beginning());
    bool mayBecomeAnOldOne = false;
    bool resemblesALog = false;
    for (Log& old : m_logs) {
        const bool isAlike = beginsLike(*stranger.beginning, old.record);
        resemblesALog |= isAlike;
        if (isAlike && !old.isAtHand()) {
            if (TRY(file->matches(old.record))) {
                return attach(old, std::move(*file), sighting);
            }
            mayBecomeAnOldOne |=
                *length < old.record.seen && m_now - sighting.status.changed < longestAbsence;
        }
    }
    const bool isCopy =
        *length > 0 && (isFresh || isRotated || resemblesALog) && TRY(isCopyOfALog(stranger, *file));
    if (isCopy && isRotated) {
        m_passedOver.insert(versionOf(sighting.status));
        return {};
    }
    if (isCopy && !m_heldSince.contains(sighting.status.inode) && *length >= fingerprintBytes) {
        m_heldSince[sighting.status.inode] = m_now;
        log::warning(
            "{} repeats another log, and is counted too unless it is moved away or that one is truncated",
            printable(sighting.path.native()));
    }
    if ((isCopy && isFresh) ||
        (mayBecomeAnOldOne &&
         m_now - m_heldSince.try_emplace(sighting.status.inode, m_now).first->second < copyingTime)) {
        m_findings.isUnsure = true;
        return {};
    }
    if (m_logs.size() >= mostLogs) {
        const auto oldest =
            std::ranges::find(m_logs, Kind::Gone, [](const Log& log) { return log.record.kind; });
        if (oldest == m_logs.end()) {
            return fail("`logs` matches more than the limit of {} files; move old ones away",
                        grouped(mostLogs));
        }
        m_logs.erase(oldest);
    }
    return attach(m_logs.emplace_back(LogRecord{uniqueName()}), std::move(*file), sighting);
}

// Whether all that it holds is the start of a log that is being followed.
Result<bool> LogFinder::isCopyOfALog(Stranger& stranger, LogFile& file) {
    const std::int64_t length = TRY(file.length());
    const std::int64_t covered = std::min(length, fingerprintBytes);
    for (Log& log : m_logs) {
        if (!log.isAtHand() || log.record.kind == Kind::Export) {
            continue;
        }
        const bool wasOpen = log.file.has_value();
        const auto [beginning, isNew] = m_beginnings.try_emplace(log.record.id);
        if (LogFile* original = isNew ? TRY(open(log)) : nullptr) {
            beginning->second = TRY(original->beginning());
        }
        const bool isLikeItsRecord = beginsLike(*stranger.beginning, log.record);
        if (isLikeItsRecord || beginning->second.starts_with(*stranger.beginning)) {
            LogFile* original = TRY(open(log));
            if (original != nullptr &&
                TRY(original->read(length - covered, covered)) == TRY(file.read(length - covered, covered))) {
                return true;
            }
            // If it has gone since it was looked at, this may be where its bytes are now.
            if (isLikeItsRecord && (original == nullptr || !TRY(original->matches(log.record)))) {
                return true;
            }
        }
        if (!wasOpen) {
            log.file.reset();
        }
    }
    return false;
}

void LogFinder::tidy() {
    std::erase_if(m_logs, [&](const Log& log) {
        return log.record.kind == Kind::Gone && log.record.from == log.record.counted &&
               (log.record.seen == 0 || m_now - instantOfFileTime(log.record.modified) > memoryOfGone);
    });
    std::size_t open = 0;
    for (Log& log : m_logs | std::views::reverse) {
        const bool isDone = !log.hasUnread() && log.record.kind != Kind::Rotated &&
                            m_now - instantOfFileTime(log.record.modified) > lingeringTime;
        if (log.file && (isDone || (log.file->isPacked() ? !log.hasUnread() : ++open > mostOpenFiles))) {
            log.file.reset();
        }
    }
    m_beginnings.clear();
    m_neighbours.clear();
    std::erase_if(m_heldSince, [&](const auto& entry) { return m_now - entry.second > lingeringTime; });
}

} // namespace penstock::counters
