#include "plugins/counters/tailing/session.h"

#include "core/io/sleep.h"
#include "core/model/log.h"
#include "plugins/counters/store/clearing.h"

#include <algorithm>

namespace penstock::counters {

using namespace std::chrono_literals;

namespace {

constexpr auto storePatience = 60s;
constexpr auto pollInterval = 100ms;
constexpr std::int64_t largeBacklog = 32 << 20;
// How long a store that may go back in time can still ask for posted events again.
constexpr auto doubtTime = 10min;

Deadline now() {
    return std::chrono::steady_clock::now();
}

} // namespace

Session::Session(const CounterSettings& settings, std::shared_ptr<const ServiceSetup> setup, Station& station,
                 Claim& claim, Archivist* archivist)
    : m_settings(settings),
      m_setup(std::move(setup)),
      m_station(station),
      m_claim(claim),
      m_archivist(archivist),
      m_store(settings, m_setup, storePatience),
      m_setAside(settings.folder) {}

Result<void> Session::begin(const std::stop_token& stop, Zone zone) {
    m_checkpoint = TRY(m_claim.take(m_store, stop));
    if (m_checkpoint.part.empty()) {
        TRY(zone == Zone::MustBeTheSame ? checkZones(TRY(readCheckpoints(m_store)), m_settings)
                                        : Result<void>());
        m_checkpoint.part = newPart();
        m_checkpoint.started = currentInstant();
        m_checkpoint.zone = m_settings.zone.name();
        if (m_station.hasCounted) {
            m_checkpoint.lostRows.note(
                1, currentInstant(),
                "the store has no record of this tailer, which counts the logs that are left");
            log::warning("{}", m_checkpoint.lostRows.cause);
        }
    }
    TRY(zone == Zone::MustBeTheSame ? checkZones({&m_checkpoint, 1}, m_settings) : Result<void>());
    m_checkpoint.keepWindowsOf(m_settings);
    const Instant lastLook = m_checkpoint.heard;
    TRY(m_claim.write(m_store, m_checkpoint));
    if (!std::exchange(m_station.hasCounted, true)) {
        TRY(m_station.save(m_settings));
    }
    if (m_settings.archive) {
        m_spool = TRY(Spool::open(m_settings, m_station.tailer));
    }
    m_checkpoint.heard = lastLook;
    return resume(stop);
}

Result<void> Session::restartFrom(Checkpoint checkpoint) {
    m_checkpoint = std::move(checkpoint);
    m_top = {};
    TRY(m_claim.write(m_store, m_checkpoint));
    return resume({});
}

Result<void> Session::resume(const std::stop_token& stop) {
    auto records = m_checkpoint.logs;
    if (!m_checkpoint.intent) {
        std::ranges::for_each(records, [](LogRecord& log) { log.from = log.counted; });
        std::erase_if(records, [](const LogRecord& log) {
            return log.kind == LogRecord::Kind::Export && log.counted == log.seen;
        });
    }
    m_stream.emplace(m_settings,
                     m_spool ? withArchived(std::move(records), m_spool->logs()) : std::move(records),
                     m_station.since, m_checkpoint.heard);
    m_series = m_checkpoint.series;
    if (m_checkpoint.intent) {
        TRY(replay(stop));
    }
    if (m_checkpoint.clearing) {
        TRY(clearDay(m_store, m_checkpoint, *m_checkpoint.clearing));
        m_checkpoint.clearing.reset();
        TRY(m_claim.write(m_store, m_checkpoint));
    }
    m_collector = newCollector();
    return {};
}

Result<void> Session::replay(const std::stop_token& stop) {
    for (TRY(look()); !m_stream->isSure(); TRY(look())) {
        if (stop.stop_requested()) {
            return fail(Error::Kind::Cancelled, "cancelled");
        }
        sleepFor(pollInterval, stop);
    }
    log::info("finishing flush {}, which was cut short", m_checkpoint.flush);
    const CounterSettings settings = m_settings.asOf(m_checkpoint.intent->entry);
    Collector collector(settings, m_series, m_checkpoint.intent->began, nullptr, nullptr);
    TRY(m_stream->reread(std::bind_front(&Collector::take, &collector)));
    const bool isWhole = collector.batch().size() == m_checkpoint.intent->size;
    CounterStore store(settings, m_setup, storePatience);
    Flush flush(store, m_checkpoint, m_top);
    TRY(collector.batch().pourInto(flush, m_checkpoint));
    TRY(flush.finish());
    if (!isWhole) {
        m_checkpoint.torn = m_checkpoint.flush;
        m_checkpoint.hasWholeTop = false;
        m_checkpoint.lostBytes.note(0, currentInstant(),
                                    "a flush was cut short, and some of its events are gone");
        log::warning("{}", m_checkpoint.lostBytes.cause);
    }
    m_stream->cut();
    m_checkpoint.intent.reset();
    return m_claim.write(m_store, m_checkpoint);
}

std::unique_ptr<Collector> Session::newCollector() {
    return std::make_unique<Collector>(m_settings, m_series, currentInstant(), m_spool ? &*m_spool : nullptr,
                                       &m_setAside);
}

// Looking at thousands of files takes a while, and may not take most of the time.
Result<void> Session::look() {
    const Deadline start = now();
    TRY(m_stream->look(currentInstant()));
    m_nextLook = now() + std::clamp<Deadline::duration>(10 * (now() - start), pollInterval, 1s);
    return {};
}

Result<void> Session::count(const std::function<bool(bool)>& isDone) {
    const ChunkTaker take = [this](const Chunk& chunk) { return m_collector->take(chunk); };
    Deadline due = now() + m_settings.flushInterval;
    TRY(look());
    for (bool isLast = false; !isLast;) {
        const bool hasRead = TRY(m_stream->readNext(take));
        const bool isFull = m_collector->batch().bytes() >= m_settings.batchBytes;
        isLast = isDone(!hasRead && m_stream->isSure());
        if (isFull || isLast || (m_flush.valid() && m_flush.wait_for(0s) == std::future_status::ready)) {
            TRY(awaitFlush());
        }
        if (isFull || isLast || (!m_flush.valid() && TRY(isTimeToFlush(due, hasRead)))) {
            TRY(startFlush());
            // An event waits for its flush to begin and then to end, so a slow one is followed sooner.
            due = now() + m_settings.flushInterval - m_lastFlushTook / 3;
        }
        if (!hasRead && !isLast) {
            const bool waitsForFlush = m_flush.valid() && due <= now();
            waitsForFlush ? void(m_flush.wait_until(m_nextLook)) : sleepUntil(std::min(m_nextLook, due), {});
        }
        if (!isLast && (!hasRead || now() >= m_nextLook + 1s)) {
            TRY(look());
        }
    }
    TRY(awaitFlush());
    return m_spool ? m_spool->seal() : Result<void>();
}

// A batch that is due gets a moment to reach the end of the logs. Far from that, larger batches catch up
// sooner.
Result<bool> Session::isTimeToFlush(Deadline due, bool isReading) {
    if (!isReading || now() < due + pollInterval) {
        return !isReading && now() >= due;
    }
    return TRY(m_stream->unreadBytes()) < largeBacklog || now() >= due + 2 * m_settings.flushInterval;
}

Result<void> Session::catchUp(const std::stop_token& stop) {
    TRY(count([&](bool isDrained) { return isDrained || stop.stop_requested(); }));
    return stop.stop_requested() ? fail(Error::Kind::Cancelled, "cancelled") : Result<void>();
}

Result<void> Session::startFlush() {
    const Instant moment = currentInstant();
    m_checkpoint.logs = m_stream->cut();
    if (m_spool) {
        TRY(m_spool->commit(m_checkpoint.logs));
    }
    if (m_archivist != nullptr) {
        m_checkpoint.archiveTrouble = m_archivist->trouble();
        if (m_spool->isDue(moment)) {
            TRY(m_spool->seal());
            m_archivist->wake();
        }
    }
    if (m_checkpoint.series.size() != m_series.size()) {
        m_checkpoint.series = m_series;
    }
    m_setAside.report(m_checkpoint.badLines, moment);
    for (Loss& loss : m_stream->takeLosses()) {
        log::warning("events may be lost: {}", printable(loss.cause));
        m_checkpoint.lostBytes.note(loss.bytes, moment, printable(loss.cause));
    }
    if (std::exchange(m_checkpoint.logTrouble, m_stream->trouble()).empty() && !m_stream->trouble().empty()) {
        log::warning("{}", m_stream->trouble());
    }
    m_checkpoint.behindBytes = TRY(m_stream->unreadBytes());
    m_checkpoint.newest = std::max(m_checkpoint.newest, std::min(m_collector->newest(), moment));
    m_flush = std::async(std::launch::async, [this, collector = std::exchange(m_collector, newCollector()),
                                              position = m_stream->position()] mutable {
        return flush(*std::exchange(collector, nullptr), position);
    });
    return {};
}

Result<Deadline::duration> Session::flush(Collector& collector, std::optional<Instant> position) {
    const Deadline start = now();
    if (collector.batch().size() > 0) {
        ++m_checkpoint.flush;
        m_checkpoint.intent = {collector.began(), m_settings.entry, collector.batch().size()};
        m_checkpoint.hasWholeTop &= m_settings.keepsTop;
        TRY(m_claim.write(m_store, m_checkpoint));
        Flush flush(m_store, m_checkpoint, m_top);
        TRY(collector.batch().pourInto(flush, m_checkpoint));
        TRY(flush.finish());
        m_checkpoint.intent.reset();
    }
    m_checkpoint.completeTo = std::max(m_checkpoint.completeTo, position);
    TRY(m_claim.write(m_store, m_checkpoint));
    return now() - start;
}

Result<void> Session::awaitFlush() {
    if (!m_flush.valid()) {
        return {};
    }
    m_lastFlushTook = TRY(m_flush.get());
    return m_stream->trim(m_checkpoint.logs,
                          currentInstant() + (TRY(m_store.mayForget()) ? -doubtTime : doubtTime));
}

} // namespace penstock::counters
