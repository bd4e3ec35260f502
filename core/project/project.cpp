#include "core/project/project.h"

#include "core/project/reading/pipeline_reader.h"
#include "core/project/reading/settings_reader.h"
#include "core/project/reading/yaml.h"

namespace penstock {
namespace {

struct LoadedSettings {
    Project project;
    Extensions extensions;
    bool isParsed;
};

Result<LoadedSettings> loadSettingsFile(const ProjectLayout& layout, const FindExtensions& findExtensions) {
    TRY(requireProject(layout));
    Problems problems("penstock.yaml");
    auto file = readYamlFile(layout.settingsFile(), problems);
    const bool isParsed = file.has_value();
    Project project{.settings = ProjectSettings(layout, std::move(file).value_or(Setting{}))};
    Extensions extensions = findExtensions(project.settings.pluginFolders());
    project.connectionSecrets = checkSettings(project.settings, extensions, problems);
    project.settingsProblems = problems.take();
    return LoadedSettings{std::move(project), std::move(extensions), isParsed};
}

} // namespace

Result<void> requireProject(const ProjectLayout& layout) {
    if (!pathExists(layout.settingsFile())) {
        return invalid(
            "there is no penstock.yaml in {}; `penstock init` starts a project, and -C DIR names one",
            layout.folder.string());
    }
    return {};
}

Result<std::multimap<std::string, Path>> listPipelineFiles(const ProjectLayout& layout) {
    std::multimap<std::string, Path> files;
    for (const auto& entry : TRY(listFolder(layout.pipelinesFolder()))) {
        const Path& path = entry.path();
        const bool isHidden = path.filename().native().starts_with('.');
        if (!isHidden && (path.extension() == ".yaml" || path.extension() == ".yml")) {
            files.emplace(path.stem(), path);
        }
    }
    return files;
}

Result<ProjectSettings> Project::loadSettings(const ProjectLayout& layout,
                                              const FindExtensions& findExtensions) {
    Project project = TRY(loadSettingsFile(layout, findExtensions)).project;
    TRY(failOnAny(project.settingsProblems));
    return std::move(project.settings);
}

Result<Project> Project::load(const ProjectLayout& layout, const FindExtensions& findExtensions) {
    LoadedSettings loaded = TRY(loadSettingsFile(layout, findExtensions));
    Project& project = loaded.project;
    const PipelineReader reader(project.settings, loaded.extensions, loaded.isParsed);
    for (const auto& [name, path] : TRY(listPipelineFiles(layout))) {
        Problems problems("pipelines/" + path.filename().string());
        if (project.pipelines.contains(name)) {
            problems.add(1, fmt::format("{0}.yaml and {0}.yml would be the same pipeline; keep one", name));
        }
        PipelineFile& file = project.pipelines[name];
        file.pipeline.reset();
        if (const auto setting = readYamlFile(path, problems)) {
            Pipeline pipeline = reader.read(name, *setting, problems, project.taskSecrets);
            if (problems.isEmpty()) {
                file.pipeline = std::make_shared<const Pipeline>(std::move(pipeline));
            }
        }
        std::ranges::move(problems.take(), std::back_inserter(file.problems));
    }
    return std::move(project);
}

Result<std::shared_ptr<const Pipeline>> Project::pipeline(std::string_view name) const {
    std::vector<Problem> problems = settingsProblems;
    const auto found = pipelines.find(name);
    if (found != pipelines.end()) {
        std::ranges::copy(found->second.problems, std::back_inserter(problems));
    }
    TRY(failOnAny(problems));
    if (found == pipelines.end()) {
        return invalid("there is no pipeline {}{}", excerpt(name), suggestion(name, keysOf(pipelines)));
    }
    return found->second.pipeline;
}

std::vector<Problem> Project::allProblems() const {
    std::vector<Problem> problems = settingsProblems;
    for (const auto& [name, file] : pipelines) {
        std::ranges::copy(file.problems, std::back_inserter(problems));
    }
    return problems;
}

} // namespace penstock
