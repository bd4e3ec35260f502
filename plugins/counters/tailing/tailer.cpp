#include "plugins/counters/tailing/tailer.h"

#include "core/io/sleep.h"
#include "core/model/log.h"
#include "core/model/text.h"
#include "plugins/counters/tailing/session.h"

namespace penstock::counters {

using namespace std::chrono_literals;

namespace {

Result<FileLock> lockStream(const CounterSettings& settings, const std::stop_token& stop) {
    TRY(createPrivateFolder(settings.folder.parent_path().parent_path()));
    TRY(createPrivateFolder(settings.folder));
    // One that was killed a moment ago may still be going down.
    for (const Deadline end = deadlineIn(1s); deadlineIn(0s) < end; sleepFor(20ms, stop)) {
        if (auto lock = TRY(FileLock::tryAcquire(settings.folder / "tailer.lock"))) {
            return std::move(*lock);
        }
    }
    return fitForAlerts(refuse("another tailer is already counting {} in this project", settings.name));
}

class Tailer {
public:
    Tailer(const CounterSettings& settings, std::shared_ptr<const ServiceSetup> setup, Station station,
           bool untilIdle, std::stop_token stop)
        : m_settings(settings),
          m_setup(std::move(setup)),
          m_station(std::move(station)),
          m_untilIdle(untilIdle),
          m_stop(std::move(stop)),
          m_claim(m_station.tailer, seatOf(settings)) {
        if (settings.archive) {
            m_archivist.emplace(settings, *m_setup, m_station.tailer);
        }
    }

    Result<void> run() {
        using enum Error::Kind;
        constexpr int mostConflicts = 5;
        int failures = 0;
        while (!m_isIdle && !m_stop.stop_requested()) {
            const Deadline start = deadlineIn(0s);
            const auto outcome = takeTurn();
            if (outcome || m_stop.stop_requested()) {
                continue;
            }
            const Error::Kind kind = outcome.error().kind;
            failures = deadlineIn(-1min) > start ? 1 : failures + 1;
            if (kind == Invalid || kind == Refused ||
                (m_untilIdle && (kind != Superseded || failures > mostConflicts))) {
                return outcome;
            }
            const Duration pause = std::min<Duration>(25ms * (1 << std::min(failures, 8)), 2s);
            if (std::exchange(m_lastFailure, outcome.error().message) != outcome.error().message) {
                log::warning("{}: {}; it goes on from its checkpoint as soon as it can", m_settings.name,
                             m_lastFailure);
            }
            sleepFor(pause, m_stop);
        }
        return m_isIdle && m_settings.archive ? Archive(m_settings, *m_setup).drain(m_station.tailer, m_stop)
                                              : Result<void>();
    }

private:
    Result<void> takeTurn() {
        const Turn turn = TRY(Turn::await(m_settings.folder, m_stop));
        Session session(m_settings, m_setup, m_station, m_claim, m_archivist ? &*m_archivist : nullptr);
        TRY(session.begin(m_stop));
        log::info("counting {} as the tailer {}", m_settings.name, m_station.tailer);
        m_lastFailure.clear();
        if (m_archivist) {
            m_archivist->wake();
        }
        bool isIdle = false;
        TRY(session.count([&](bool isDrained) {
            isIdle = m_untilIdle && isDrained;
            return isIdle || m_stop.stop_requested() || turn.isWanted();
        }));
        TRY(session.end());
        m_isIdle = isIdle;
        return isIdle ? checkAllRead(session) : Result<void>();
    }

    Result<void> checkAllRead(const Session& session) const {
        for (const std::string& path : session.stream().unfinishedFiles()) {
            log::warning("the last line of {} has no line break (LF), and is counted once it has",
                         printable(path));
        }
        if (m_settings.entry["logs"] && session.checkpoint().logs.size() == 1) {
            log::warning("no file matches {}", printable(join(m_settings.entry["logs"].texts(), " or ")));
        }
        return session.stream().trouble().empty() ? Result<void>() : fail("{}", session.stream().trouble());
    }

    const CounterSettings& m_settings;
    std::shared_ptr<const ServiceSetup> m_setup;
    Station m_station;
    bool m_untilIdle;
    std::stop_token m_stop;
    Claim m_claim;
    std::optional<Archivist> m_archivist;
    bool m_isIdle = false;
    std::string m_lastFailure;
};

} // namespace

Result<void> tail(const CounterSettings& settings, const std::shared_ptr<const ServiceSetup>& setup,
                  const Counter::Tailing& tailing, const std::stop_token& stop) {
    const FileLock lock = TRY(lockStream(settings, stop));
    return Tailer(settings, setup, TRY(Station::establish(settings, tailing.tailer)), tailing.untilIdle, stop)
        .run();
}

Result<void> retire(const CounterSettings& settings, const std::shared_ptr<const ServiceSetup>& setup,
                    const std::string& tailer) {
    CounterStore store(settings, setup, 30s);
    const StoredRow row = TRY(store.getOne(Family::Extra, checkpointKey(tailer)));
    if (!row) {
        std::vector<std::string> names;
        std::ranges::transform(TRY(readCheckpoints(store)), std::back_inserter(names), &Checkpoint::tailer);
        return fail(Error::Kind::NotFound, "{} has no tailer {}{}", settings.name, excerpt(tailer),
                    suggestion(tailer, names));
    }
    Checkpoint checkpoint = TRY(parseCheckpoint(*row));
    checkpoint.isRetired = true;
    TRY(store.swap(Family::Extra, {{checkpointKey(tailer), row, toRow(checkpoint)}}));
    return store.settle(Family::Extra);
}

} // namespace penstock::counters
