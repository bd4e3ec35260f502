#include "scheduler/definitions.h"

namespace penstock {

Result<void> Definitions::save(const Pipeline& pipeline) {
    const PipelineFile& file = *pipeline.file;
    if (TRY(m_state.pipelines().hasDefinition(file.fingerprint))) {
        return {};
    }
    return m_state.pipelines().addDefinition(
        {file.fingerprint, file.stored(), file.project->fingerprint(), file.project->stored()});
}

Result<PipelinePtr> Definitions::restore(const std::string& fingerprint, const std::string& name) {
    auto file = m_files[fingerprint].lock();
    if (!file) {
        const StoredDefinition stored = TRY(m_state.pipelines().definition(fingerprint));
        auto settings = m_settings[stored.settingsId].lock();
        if (!settings) {
            settings = std::make_shared<const ProjectSettings>(
                TRY(ProjectSettings::restore(m_layout, stored.settings)));
        }
        file = TRY(PipelineFile::restore(stored.file, settings));
        const auto isGone = [](const auto& entry) { return entry.second.expired(); };
        std::erase_if(m_files, isGone);
        std::erase_if(m_settings, isGone);
        m_settings[stored.settingsId] = settings;
        m_files[fingerprint] = file;
    }
    const auto found = Pipeline::allOf(file, name);
    return found.empty() ? fail("the stored definition {} has no pipeline {}", fingerprint, name)
                         : Result<PipelinePtr>(found.front());
}

} // namespace penstock
