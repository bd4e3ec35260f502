#pragma once

#include "monitor/raising/impact.h"

namespace penstock {

/// When runs should end, by the usual times of the tasks on their longest chains. It does not foresee waits
/// for a slot. It remembers what it worked out, so make a new one for each moment.
class Forecaster {
public:
    /// What is kept from one moment to the next.
    using UsualByRun = std::map<RunId, Durations>;

    Forecaster(State& state, Scheduler& scheduler, UsualByRun& usual, Instant now)
        : m_state(state), m_scheduler(scheduler), m_usual(usual), m_now(now) {}

    /// Of a task, of all the items of a for_each, or with no `task` of the run, which must not have ended.
    /// Nothing if that depends on something that has failed.
    Result<std::optional<Instant>> endOf(RunId run, std::string_view task = {});

private:
    struct Ends {
        PipelinePtr pipeline{};
        std::vector<Instant> byTask{}; ///< `never` after a failure.
    };
    Result<Ends> workOut(RunId id);
    Result<std::optional<Instant>> endOfWait(const TaskSpec& task, const RunContext& run);

    State& m_state;
    Scheduler& m_scheduler;
    UsualByRun& m_usual;
    Instant m_now;
    std::map<RunId, Ends> m_ends;
    int m_depth = 0;
};

} // namespace penstock
