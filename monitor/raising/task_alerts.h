#pragma once

#include "monitor/raising/alert_book.h"
#include "monitor/raising/impact.h"

namespace penstock {

/// An alert about a slot of a pipeline, or of one task. Where every date matters, each has its own.
Alert alertAbout(AlertKind kind, const Pipeline& pipeline, std::string_view task, const RunStamp& stamp,
                 std::string summary);

/// Whether a run's success makes up for what went wrong in this slot.
bool makesUpFor(const RunContext& run, const RunStamp& slot, bool everyDateMatters);

/// A task is slow once it has taken `times` its usual time, and `least` more than that.
struct SlowLimit {
    double times;
    Duration least;

    static SlowLimit of(const ProjectSettings& project);
};

/// The alerts about how tasks end and how long they take, for one moment.
class TaskAlerts {
public:
    TaskAlerts(const Project& project, State& state, Scheduler& scheduler, Dependencies& dependencies,
               AlertBook& book)
        : m_project(project),
          m_state(state),
          m_scheduler(scheduler),
          m_dependencies(dependencies),
          m_book(book) {}

    /// `task` is as it was when it ended. With no task, it is the run that has succeeded.
    Result<void> takeEnding(const RunContext& run, const TaskRecord& task);
    /// For the live attempts of a run in the plan.
    Result<void> raiseSlow(RunId id, const Durations& usual);

private:
    struct Run {
        RunRecord record;
        PipelinePtr pipeline;
        std::map<std::string, std::size_t> positions{};
    };
    Result<const Run*> runOf(RunId id);
    Result<void> resolveBy(const RunContext& run, const TaskRecord& task);
    Result<void> raiseFailure(const Run& run, const TaskRecord& task);
    Result<void> raiseSkippedWrite(const Run& run, const TaskRecord& task);

    const Project& m_project;
    State& m_state;
    Scheduler& m_scheduler;
    Dependencies& m_dependencies;
    AlertBook& m_book;
    std::map<RunId, Run> m_runs;
};

} // namespace penstock
