#pragma once

#include "app/daemon/look_ups.h"
#include "app/daemon/supervisor.h"
#include "monitor/raising/counter_watch.h"

namespace penstock {

/// The daemon's dealings with counters.
class CounterDesk {
public:
    /// The references must outlive it.
    CounterDesk(const Project& project, Supervisor& supervisor, LookUps& lookUps, CounterWatch& watch)
        : m_project(project), m_supervisor(supervisor), m_lookUps(lookUps), m_watch(watch) {}

    CounterWatch& watch() { return m_watch; }

    /// Keeps a tailer running for each counter, by its settings as they are now. Call it after any change.
    void supervise();
    /// `question` is `get`, `top` or `funnel`, with the parameters of `Counter::ask`. The body comes later:
    /// `{"answer": …}` or `{"error": MESSAGE}`.
    Result<HttpResponse> ask(const std::string& name, const std::string& question,
                             const HttpFields& parameters);

private:
    const Project& m_project;
    Supervisor& m_supervisor;
    LookUps& m_lookUps;
    CounterWatch& m_watch;
    std::string m_followed; ///< The fingerprint of the settings that `supervise` last saw.
};

} // namespace penstock
