#pragma once

#include "core/project/pipeline.h"
#include "core/state/state.h"

namespace penstock {

/// Keeps pipelines in the state, so that a run outlasts an edit to its file, and a schedule a mistake in it.
class Definitions {
public:
    Definitions(State& state, ProjectLayout layout) : m_state(state), m_layout(std::move(layout)) {}

    Result<void> save(const Pipeline& pipeline);
    /// The pipeline of this name in the file that had this fingerprint.
    Result<PipelinePtr> restore(const std::string& fingerprint, const std::string& name);

private:
    State& m_state;
    ProjectLayout m_layout;
    // So that runs of one file share it for as long as any lasts.
    std::map<std::string, std::weak_ptr<const PipelineFile>> m_files;
    std::map<std::string, std::weak_ptr<const ProjectSettings>> m_settings;
};

} // namespace penstock
