#pragma once

#include "plugins/counters/archive/archivist.h"
#include "plugins/counters/events/collector.h"
#include "plugins/counters/logs/stream.h"
#include "plugins/counters/store/claim.h"
#include "plugins/counters/tailing/station.h"

namespace penstock::counters {

/// Counts one host's stream into the store, for the holder of its folder's Turn. All that it keeps in memory
/// comes from the checkpoint, so after any failure it is destroyed, and the next one carries on as it would
/// after a crash.
///
/// A flush records its bytes and its number, writes rows stamped with that number, and then records that it
/// is done. The next batch is read meanwhile.
class Session {
public:
    /// The references must outlive it. `archivist` may be null.
    Session(const CounterSettings& settings, std::shared_ptr<const ServiceSetup> setup, Station& station,
            Claim& claim, Archivist* archivist);

    enum class Zone { MustBeTheSame, MayDiffer };
    /// Takes the checkpoint, and finishes what the last holder began.
    Result<void> begin(const std::stop_token& stop, Zone zone = Zone::MustBeTheSame);
    /// Counts until `isDone`, which is told whether all that was there at the last look has been read. It
    /// returns with all that was read in the store, and in a sealed batch of the spool.
    Result<void> count(const std::function<bool(bool isDrained)>& isDone);
    /// The same until it is drained.
    Result<void> catchUp(const std::stop_token& stop);
    Result<void> end() { return m_claim.release(m_store, m_checkpoint); }

    CounterStore& store() { return m_store; }
    const Checkpoint& checkpoint() const { return m_checkpoint; }
    const Stream& stream() const { return *m_stream; }
    /// Only with an archive.
    const Spool& spool() const { return *m_spool; }
    /// Writes another checkpoint, and goes on from that.
    Result<void> restartFrom(Checkpoint checkpoint);

private:
    Result<void> resume(const std::stop_token& stop);
    Result<void> replay(const std::stop_token& stop);
    Result<void> look();
    Result<bool> isTimeToFlush(Deadline due, bool isReading);
    Result<void> startFlush();
    /// Says how long it took.
    Result<Deadline::duration> flush(Collector& collector, std::optional<Instant> position);
    Result<void> awaitFlush();
    std::unique_ptr<Collector> newCollector();

    const CounterSettings& m_settings;
    std::shared_ptr<const ServiceSetup> m_setup;
    Station& m_station;
    Claim& m_claim;
    Archivist* m_archivist;

    // While a flush is under way, these are its own.
    CounterStore m_store;
    Checkpoint m_checkpoint;
    TopKeeper m_top;

    std::optional<Stream> m_stream;
    std::optional<Spool> m_spool;
    SeriesList m_series;
    SetAside m_setAside;
    std::unique_ptr<Collector> m_collector;
    Deadline m_nextLook;
    Deadline::duration m_lastFlushTook{};
    /// Last, so that it ends before the rest is destroyed.
    std::future<Result<Deadline::duration>> m_flush;
};

} // namespace penstock::counters
