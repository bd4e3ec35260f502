#pragma once

#include "app/daemon/look_ups.h"
#include "app/daemon/supervisor.h"
#include "monitor/raising/serving_watch.h"

namespace penstock {

/// The daemon's dealings with served tables.
class ServingDesk {
public:
    /// The references must outlive it.
    ServingDesk(const Project& project, Supervisor& supervisor, LookUps& lookUps, ServingWatch& watch)
        : m_project(project), m_supervisor(supervisor), m_lookUps(lookUps), m_watch(watch) {}

    ServingWatch& watch() { return m_watch; }

    /// Keeps a serving process running for as long as the project has `serving`. Call it after any change.
    void supervise();
    /// Reads a row from its store. The body comes later: `{"row": ROW or null}` or `{"error": MESSAGE}`.
    Result<HttpResponse> lookUp(const std::string& table, const std::string& key);

private:
    const Project& m_project;
    Supervisor& m_supervisor;
    LookUps& m_lookUps;
    ServingWatch& m_watch;
};

} // namespace penstock
