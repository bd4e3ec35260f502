#pragma once

#include "core/net/http.h"
#include "scheduler/scheduler.h"

namespace penstock {

class CounterDesk;
class ServingDesk;

/// All that can be asked of a scheduler. The daemon serves it over HTTP, and without one a command calls it
/// in its own process. Paths, roles and the shapes of requests come from the OpenAPI file, so that cannot
/// drift.
class ControlApi {
public:
    /// What it is given must outlive it. Only a daemon has the desks.
    ControlApi(Project& project, State& state, Scheduler& scheduler, ServingDesk* serving = nullptr,
               CounterDesk* counters = nullptr)
        : m_project(project),
          m_state(state),
          m_scheduler(scheduler),
          m_serving(serving),
          m_counters(counters) {}

    /// For a request from anywhere, which must carry the owner's token or one from the state.
    HttpResponse answer(const HttpRequest& request, const std::string& ownerTokenHash);
    /// For this process's own user, who may do anything.
    HttpResponse answerFor(const std::string& user, const HttpRequest& request);

private:
    using Identify = std::function<Result<std::optional<TokenRecord>>()>;

    Result<HttpResponse> dispatch(const HttpRequest& request, const Identify& identify);

    Project& m_project;
    State& m_state;
    Scheduler& m_scheduler;
    ServingDesk* m_serving;
    CounterDesk* m_counters;
};

} // namespace penstock
