#include "monitor/monitor.h"

#include "core/model/log.h"

#include <poll.h>

namespace penstock {

using namespace std::chrono_literals;

Monitor::Monitor(const Project& project, State& state, Scheduler& scheduler, const Path& program)
    : m_project(project),
      m_state(state),
      m_scheduler(scheduler),
      m_errands(project.settings().layout().folder),
      m_dispatcher(state),
      m_outbox(project, state, m_errands, program.parent_path() / "penstock-courier"),
      m_prober(project, state, m_errands, program) {}

Result<void> Monitor::step(Instant now) {
    return advance(now, false);
}

Result<void> Monitor::advance(Instant now, bool isLastChance) {
    const auto endings = m_errands.collect(now);
    if (const auto beat = endings.find(heartbeatErrand);
        beat != endings.end() && !beat->second.failure.empty()) {
        log::warning("heartbeat: {}",
                     stringOrEmpty(parseJson(beat->second.output).value_or(Json()), "error"));
    }
    m_wake = now + 1s;
    // The scheduler's memory may be ahead of the state. The heartbeat stops too, which is how anyone learns
    // of it.
    if (m_scheduler.trouble()) {
        return {};
    }

    if (!m_watcher) {
        m_serving.forgetAlerts();
        m_counters.forgetAlerts();
    }
    Watcher watcher = m_watcher ? std::move(*m_watcher) : Watcher(m_project, m_state, m_scheduler);
    m_watcher.reset();
    Instant nextProbe = Instant::max();
    Instant nextDispatch = m_nextDispatch;
    TRY(m_state.transact([&]() -> Result<void> {
        AlertBook book(m_state, now);
        if (m_scheduler.isDaemon()) {
            nextProbe = TRY(m_prober.step(endings, book));
            TRY(m_serving.step(book, m_state));
            TRY(m_counters.step(book, m_state));
        }
        TRY(watcher.step(book));
        if (watcher.sawProjectChange() && m_scheduler.isDaemon()) {
            TRY(m_prober.reload(book));
            nextProbe = TRY(m_prober.step({}, book));
        }
        // Nothing new is due sooner than this, so a flood is not gone through again for each of its alerts.
        if (book.hasChanged() || watcher.sawAlertsChange()) {
            nextDispatch =
                std::min(nextDispatch,
                         now + std::min<Duration>(shortestGroupWait(m_project.settings().file()) / 2, 1s));
        }
        // Without a daemon, settings with mistakes have no last good version.
        if ((nextDispatch <= now || isLastChance) &&
            (m_scheduler.isDaemon() || m_project.settingsProblems().empty())) {
            nextDispatch = TRY(m_dispatcher.dispatch(m_project.settings(), book, isLastChance));
        }
        return {};
    }));
    m_nextDispatch = nextDispatch > now ? nextDispatch : Instant::max();
    if (watcher.sawProjectChange()) {
        m_outbox.tryAfresh(now);
    }
    m_watcher.emplace(std::move(watcher));

    const Outbox::Outlook outlook = TRY(m_outbox.step(now));
    m_isBusy = outlook.isBusy || m_watcher->nextWake() <= now;
    const Instant nextBeat = m_scheduler.isDaemon() ? m_outbox.beat(now) : Instant::max();
    m_wake = std::min(
        {m_watcher->nextWake(), nextProbe, m_nextDispatch, outlook.next, nextBeat, m_errands.nextWake()});
    return {};
}

Result<void> Monitor::finish(Duration patience) {
    const Instant until = currentInstant() + patience;
    TRY(advance(currentInstant(), true));
    while (m_isBusy && currentInstant() < until) {
        pollfd watched{descriptor(), POLLIN, 0};
        const Instant now = currentInstant();
        ::poll(&watched, 1, static_cast<int>((std::max(std::min(m_wake, until), now) - now).count()));
        TRY(advance(currentInstant(), true));
    }
    for (const auto& [channel, count] : TRY(m_state.outbox().pendingCounts())) {
        log::warning("channel {}: {} not yet delivered; the next run, or a daemon, tries again", channel,
                     counted(count, "message"));
    }
    return {};
}

} // namespace penstock
