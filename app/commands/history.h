#pragma once

#include "core/project/layout.h"
#include "core/state/state.h"

namespace penstock {

/// A project's past runs, for the commands that report. It parses no project file, so it is quick and works
/// while one is broken. A run whose process has gone reads as cancelled.
class History {
public:
    static Result<History> open(const ProjectLayout& layout);

    /// Those that have a file.
    const std::vector<std::string>& pipelines() const { return m_pipelines; }
    /// Newest first. Fails for a pipeline that has neither a file nor a run.
    Result<std::vector<RunRecord>> runs(const std::string& pipeline, std::int64_t limit,
                                        RunId newest = INT64_MAX);

private:
    std::vector<std::string> m_pipelines;
    std::optional<State> m_state; ///< Nothing before the first run.
};

} // namespace penstock
