#pragma once

#include "monitor/delivery/dispatcher.h"
#include "monitor/delivery/outbox.h"
#include "monitor/probes/prober.h"
#include "monitor/raising/counter_watch.h"
#include "monitor/raising/serving_watch.h"
#include "monitor/raising/watcher.h"

namespace penstock {

/// Raises alerts and sees them delivered; beside a daemon's scheduler, it also runs the probes and the
/// heartbeat. Like the scheduler it reads no clock and never waits. Its caller wakes it when the descriptor
/// can be read, after anything that may have added events, and at `nextWake`. For one thread.
class Monitor {
public:
    /// `program` is `penstock`, which has the courier beside it. The references must outlive this.
    Monitor(const Project& project, State& state, Scheduler& scheduler, const Path& program);

    int descriptor() const { return m_errands.descriptor(); }
    ServingWatch& serving() { return m_serving; }
    CounterWatch& counters() { return m_counters; }

    /// After a failure, a later step makes up for it.
    Result<void> step(Instant now);
    Instant nextWake() const { return m_wake; }

    /// For a command that is about to end: sends what is waiting for its group, and gives each channel one
    /// try, for up to `patience`. What is left stays in the outbox.
    Result<void> finish(Duration patience);

private:
    Result<void> advance(Instant now, bool isLastChance);

    const Project& m_project;
    State& m_state;
    Scheduler& m_scheduler;
    Errands m_errands;
    std::optional<Watcher> m_watcher;
    Dispatcher m_dispatcher;
    Outbox m_outbox;
    Prober m_prober;
    ServingWatch m_serving;
    CounterWatch m_counters;
    Instant m_nextDispatch = Instant::min();
    Instant m_wake = Instant::min();
    bool m_isBusy = false;
};

} // namespace penstock
