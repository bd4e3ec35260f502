#pragma once

#include "core/model/extensions.h"
#include "core/project/pipeline.h"
#include "core/project/project_settings.h"
#include "core/project/reading/problems.h"
#include "core/project/secret.h"

#include <functional>
#include <memory>

namespace penstock {

/// Reads the metadata of the installed plugins, and of those in the given folders.
using FindExtensions = std::function<Extensions(const std::vector<Path>& pluginFolders)>;

/// A project's files as they were when it was loaded, with every mistake in them.
struct Project {
    struct PipelineFile {
        std::shared_ptr<const Pipeline> pipeline; ///< Null if the file has mistakes.
        std::vector<Problem> problems;
    };

    ProjectSettings settings;
    std::vector<Problem> settingsProblems{};
    std::map<std::string, PipelineFile, std::less<>> pipelines{};
    std::set<Secret> connectionSecrets{};
    std::set<Secret> taskSecrets{};

    /// Fails only if the folder holds no project. Mistakes in the files are recorded, not returned.
    static Result<Project> load(const ProjectLayout& layout, const FindExtensions& findExtensions);
    /// Reads `penstock.yaml` alone, and fails with all of its mistakes.
    static Result<ProjectSettings> loadSettings(const ProjectLayout& layout,
                                                const FindExtensions& findExtensions);

    /// Fails with the mistakes in its file and in `penstock.yaml`. Those in other pipelines do not matter.
    Result<std::shared_ptr<const Pipeline>> pipeline(std::string_view name) const;
    std::vector<Problem> allProblems() const;
};

/// Fails unless the folder holds a `penstock.yaml`.
Result<void> requireProject(const ProjectLayout& layout);
/// The files in `pipelines/`, by the name of the pipeline, without reading them.
Result<std::multimap<std::string, Path>> listPipelineFiles(const ProjectLayout& layout);

} // namespace penstock
