#pragma once

#include "core/project/project_settings.h"
#include "scheduler/runner.h"

namespace penstock {

/// All that a worker needs for one attempt. It holds the project's files as they were when the run began,
/// with secrets as references.
struct WorkOrder {
    ProjectSettings project;
    RunContext run;
    std::string taskName;
    int attempt = 0;
    std::string kind;
    Setting settings;       ///< The task's whole entry.
    std::string connection; ///< The task's default.
    TaskReport upstream;    ///< The versions that the tasks before it wrote and approved.
    Params values;          ///< For templates, besides the run's own.
    bool isBackfill = false;

    AttemptId id() const { return {run.id, taskName, attempt}; }

    static WorkOrder of(const Attempt& attempt);
    static Result<WorkOrder> read(const Path& file);
    Result<void> write(const Path& file) const;
};

Result<void> writeResult(const AttemptResult& result, const Path& file);
/// Nothing if the worker left none.
Result<std::optional<AttemptResult>> readResult(const Path& file);

} // namespace penstock
