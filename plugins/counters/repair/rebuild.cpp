#include "plugins/counters/repair/rebuild.h"

#include "core/io/fingerprint.h"
#include "core/model/text.h"
#include "plugins/counters/store/clearing.h"
#include "plugins/counters/store/reading.h"
#include "plugins/counters/tailing/session.h"

namespace penstock::counters {
namespace {

Result<std::int64_t> countedEvents(Session& session, std::optional<Date> day) {
    CounterStore& store = session.store();
    const CounterSettings& settings = store.settings();
    const auto all = TRY(readHeads(store, {Subject().rowKey(session.checkpoint().part)}));
    if (!day) {
        return countIn(all.front().head.totals, session.checkpoint().series);
    }
    const Window whole = TRY(settings.windowForDay(*day, coverageOf({&session.checkpoint(), 1}, settings))
                                 .within("only a rebuild with --all can do that"));
    const auto range = WindowRange::ofDay(whole, *day, settings.zone);
    return countIn(TRY(readWindows(store, all, range, Users::Skipped)).front().sum(),
                   session.checkpoint().series);
}

// It has been seen to its end, so that it is not archived again.
Result<LogRecord> recordOf(const Path& path) {
    LogFile file = TRY(LogFile::open(path, path.parent_path()));
    const FileStatus status = TRY(file.status());
    const std::int64_t covered = std::min(status.bytes, fingerprintBytes);
    return LogRecord{.id = uniqueName(),
                     .kind = LogRecord::Kind::Export,
                     .path = path,
                     .seen = status.bytes,
                     .length = status.bytes,
                     .head = fingerprint(TRY(file.beginning())),
                     .tail = fingerprint(TRY(file.read(status.bytes - covered, covered))),
                     .inode = status.inode};
}

// All that has been seen is in the archive, and so in the export.
void startAfresh(Checkpoint& checkpoint, const CounterSettings& settings,
                 const std::vector<LogRecord>& archived) {
    checkpoint.logs = withArchived(std::move(checkpoint.logs), archived);
    std::erase_if(checkpoint.logs, [](const LogRecord& log) { return log.kind == LogRecord::Kind::Export; });
    for (LogRecord& log : checkpoint.logs) {
        log.counted = log.seen;
    }
    checkpoint.part = newPart();
    checkpoint.zone = settings.zone.name();
    checkpoint.series = {};
    checkpoint.windows.clear();
    checkpoint.keepWindowsOf(settings);
    checkpoint.hasWholeTop = true;
    checkpoint.completeTo.reset();
    checkpoint.started = currentInstant();
    checkpoint.lostRows = {};
}

} // namespace

Result<std::int64_t> rebuild(const CounterSettings& settings,
                             const std::shared_ptr<const ServiceSetup>& setup,
                             const Counter::Rebuilding& rebuilding, const std::stop_token& stop) {
    const auto [day, allowsLoss] = rebuilding;
    auto station = TRY(Station::read(settings));
    if (!settings.archive || !station) {
        return invalid("{} has {}, so there is nothing to rebuild it from", settings.name,
                       settings.archive ? "never been counted on this host" : "no `archive`");
    }
    const Turn turn = TRY(Turn::await(settings.folder, stop));
    Claim claim(station->tailer, seatOf(settings));
    Session session(settings, setup, *station, claim, nullptr);
    TRY(session.begin(stop, day ? Session::Zone::MustBeTheSame : Session::Zone::MayDiffer));
    TRY(day ? session.catchUp(stop) : Result<void>());

    const std::int64_t before = TRY(countedEvents(session, day));
    const Path folder = settings.folder / "rebuild";
    const Path file = folder / (uniqueName() + ".jsonl");
    TRY(createFolders(folder));
    Archive archive(settings, *setup);
    TRY(archive.drain(station->tailer, stop));
    const std::int64_t events = TRY(archive.exportEvents(station->tailer, day, file));
    if (events < before && !allowsLoss) {
        discard(file);
        TRY(session.end());
        return refuse("the archive has {} that the settings take, where {} have been counted; to rebuild all "
                      "the same, add --allow deletes",
                      counted(events, "event"), grouped(before));
    }

    Checkpoint next = session.checkpoint();
    const std::string formerPart = next.part;
    if (day) {
        next.clearing = day;
        next.completeTo = std::min(next.completeTo, std::optional(startOfDay(*day, settings.zone)));
    } else {
        startAfresh(next, settings, session.spool().logs());
    }
    next.logs.push_back(TRY(recordOf(file)));
    TRY(session.restartFrom(std::move(next)));
    TRY(session.catchUp(stop));
    TRY(day ? Result<void>() : removePart(session.store(), formerPart));
    TRY(session.end());
    discard(folder);
    return events;
}

} // namespace penstock::counters
