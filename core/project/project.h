#pragma once

#include "core/model/extensions.h"
#include "core/project/pipeline.h"
#include "core/project/reading/inputs.h"
#include "core/project/reading/problems.h"

#include <functional>

namespace penstock {

/// Reads the metadata of the installed plugins, and of those in the given folders.
using FindExtensions = std::function<Extensions(const std::vector<Path>& pluginFolders)>;

/// A project's files as they were last read, with every mistake in them.
class Project {
public:
    /// Fails only if the folder holds no project. Mistakes in the files are recorded, not returned.
    static Result<Project> load(const ProjectLayout& layout, FindExtensions findExtensions);
    /// Reads `penstock.yaml` alone, and fails with all of its mistakes.
    static Result<ProjectSettings> loadSettings(const ProjectLayout& layout, FindExtensions findExtensions);

    /// Reads again what has changed, and says whether anything had. A file changed within `quietFor` may be
    /// half written, and is left for a later call. Sound settings are never replaced by ones with mistakes.
    Result<bool> refresh(Duration quietFor = {});

    const ProjectSettings& settings() const { return *m_settings; }
    /// Those whose files have no mistakes.
    const std::map<std::string, PipelinePtr, std::less<>>& pipelines() const { return m_pipelines; }
    /// The names of the files that have mistakes.
    std::vector<std::string> brokenFiles() const;
    /// Every secret that any file names, or has named since the project was loaded.
    const std::set<Secret>& secrets() const { return m_secrets; }

    const std::vector<Problem>& settingsProblems() const { return m_settingsProblems; }
    /// The mistakes in the file that is, or would be, this pipeline's.
    std::vector<Problem> problemsOf(std::string_view pipeline) const;
    std::vector<Problem> allProblems() const;

private:
    struct File {
        std::string path; ///< From the project's folder.
        Inputs inputs{};
        std::vector<PipelinePtr> pipelines{}; ///< None if it has mistakes of its own.
        std::vector<Problem> problems{};
        std::vector<Problem> linkProblems{}; ///< In how it fits with other files.

        bool isBroken() const { return !problems.empty() || !linkProblems.empty(); }
    };

    Project(ProjectLayout layout, FindExtensions findExtensions)
        : m_layout(std::move(layout)), m_findExtensions(std::move(findExtensions)) {}
    bool readSettings();
    void link();

    ProjectLayout m_layout;
    FindExtensions m_findExtensions;
    Inputs m_settingsInputs;
    std::shared_ptr<const ProjectSettings> m_settings;
    Extensions m_extensions;
    bool m_areSettingsParsed = false;
    bool m_areSettingsSound = false;
    std::vector<Problem> m_settingsProblems;
    std::map<std::string, File> m_files; ///< By file name.
    std::map<std::string, PipelinePtr, std::less<>> m_pipelines;
    std::set<Secret> m_secrets;
};

/// Fails unless the folder holds a `penstock.yaml`.
Result<void> requireProject(const ProjectLayout& layout);

} // namespace penstock
