#include "scheduler/pipeline_lock.h"

namespace penstock {
namespace {

Result<std::optional<FileLock>> tryLock(const ProjectLayout& layout, const std::string& pipeline) {
    const Path path = layout.pipelineLock(pipeline);
    TRY(createFolders(path.parent_path()));
    return FileLock::tryAcquire(path);
}

// The pipeline's lock must be held.
Result<void> settle(const ProjectLayout& layout, State& state, const std::string& pipeline) {
    for (const auto& [run, itsPipeline] : TRY(state.unfinishedRuns())) {
        if (itsPipeline == pipeline) {
            discard(layout.runScratch(run));
            TRY(state.abandon(run, currentInstant()));
        }
    }
    return {};
}

} // namespace

Result<FileLock> lockPipeline(const ProjectLayout& layout, State& state, const std::string& pipeline,
                              const std::function<void()>& onWait) {
    auto lock = TRY(tryLock(layout, pipeline));
    if (!lock) {
        onWait();
        lock = TRY(FileLock::acquire(layout.pipelineLock(pipeline), FileLock::Mode::Exclusive));
    }
    TRY(settle(layout, state, pipeline));
    return std::move(*lock);
}

Result<void> settleAbandonedRuns(const ProjectLayout& layout, State& state) {
    for (const auto& [run, pipeline] : TRY(state.unfinishedRuns())) {
        if (const auto lock = TRY(tryLock(layout, pipeline))) {
            TRY(settle(layout, state, pipeline));
        }
    }
    return {};
}

} // namespace penstock
