#include "app/commands/history.h"

#include "core/model/log.h"
#include "core/project/project.h"
#include "scheduler/pipeline_lock.h"

#include <unistd.h>

namespace penstock {

Result<History> History::open(const ProjectLayout& layout) {
    TRY(requireProject(layout));
    History history;
    history.m_pipelines = keysOf(TRY(listPipelineFiles(layout)));
    if (::access(layout.stateFile().c_str(), F_OK) == 0 || errno != ENOENT) {
        State& state = history.m_state.emplace(TRY(State::open(layout.stateFile())));
        if (const auto settled = settleAbandonedRuns(layout, state); !settled) {
            log::warning("a run may show as unfinished although its process is gone: {}",
                         settled.error().message);
        }
    }
    return history;
}

Result<std::vector<RunRecord>> History::runs(const std::string& pipeline, std::int64_t limit, RunId newest) {
    auto runs = m_state ? TRY(m_state->runs(pipeline, limit, newest)) : std::vector<RunRecord>();
    if (runs.empty() && !std::ranges::binary_search(m_pipelines, pipeline)) {
        return invalid("there is no pipeline {}{}", excerpt(pipeline), suggestion(pipeline, m_pipelines));
    }
    return runs;
}

} // namespace penstock
