#include "core/project/project.h"

#include "core/model/text.h"
#include "core/project/reading/links.h"
#include "core/project/reading/pipeline_reader.h"
#include "core/project/reading/settings_reader.h"
#include "core/project/reading/yaml.h"

namespace penstock {
namespace {

std::string stemOf(const std::string& fileName) {
    return fileName.substr(0, fileName.rfind('.'));
}

Result<std::set<std::string>> listPipelineFiles(const ProjectLayout& layout) {
    std::set<std::string> names;
    for (const auto& entry : TRY(listFolder(layout.pipelinesFolder()))) {
        std::string name = entry.path().filename();
        if (!name.starts_with('.') && (name.ends_with(".yaml") || name.ends_with(".yml"))) {
            names.insert(std::move(name));
        }
    }
    return names;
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

Result<ProjectSettings> Project::loadSettings(const ProjectLayout& layout, FindExtensions findExtensions) {
    TRY(requireProject(layout));
    Project project(layout, std::move(findExtensions));
    project.readSettings();
    TRY(failOnAny(project.m_settingsProblems));
    return project.settings();
}

Result<Project> Project::load(const ProjectLayout& layout, FindExtensions findExtensions) {
    TRY(requireProject(layout));
    Project project(layout, std::move(findExtensions));
    TRY(project.refresh());
    return project;
}

// Returns whether the settings were replaced.
bool Project::readSettings() {
    Problems problems("penstock.yaml");
    m_settingsInputs = {};
    auto file = readYamlFile(m_settingsInputs.add(m_layout.settingsFile()), problems);
    const bool isParsed = file.has_value();
    const ProjectSettings unchecked(m_layout, std::move(file).value_or(Setting{}));
    Extensions extensions = m_findExtensions(unchecked.pluginFolders());
    auto secrets = checkSettings(unchecked, extensions, problems, m_secrets);
    m_settingsProblems = problems.take();
    if (m_areSettingsSound && !m_settingsProblems.empty()) {
        return false;
    }
    m_settings = std::make_shared<const ProjectSettings>(m_layout, unchecked.file(), std::move(secrets));
    m_extensions = std::move(extensions);
    m_areSettingsParsed = isParsed;
    m_areSettingsSound = m_settingsProblems.empty();
    return true;
}

Result<bool> Project::refresh(Duration quietFor) {
    const auto names = TRY(listPipelineFiles(m_layout));
    bool hasChanged = !m_settings || m_settingsInputs.haveChanged(quietFor);
    const bool areSettingsNew = hasChanged && readSettings();
    hasChanged |= std::erase_if(m_files, [&](const auto& file) { return !names.contains(file.first); }) > 0;

    std::optional<PipelineReader> reader;
    for (const std::string& name : names) {
        const auto known = m_files.find(name);
        const Path path =
            known == m_files.end() || areSettingsNew || known->second.inputs.haveChanged(quietFor)
                ? m_layout.pipelinesFolder() / name
                : Path();
        if (path.empty() || (known == m_files.end() && changedWithin(path, quietFor))) {
            continue;
        }
        hasChanged = true;
        File& file = m_files[name] = {"pipelines/" + name};
        Problems problems(file.path);
        if (!reader) {
            reader.emplace(m_settings, m_extensions, m_areSettingsParsed);
        }
        if (auto contents = readYamlFile(file.inputs.add(path), problems)) {
            file.pipelines =
                reader->read(stemOf(name), std::move(*contents), {problems, file.inputs, m_secrets});
        }
        file.problems = problems.take();
    }
    if (hasChanged) {
        link();
    }
    return hasChanged;
}

void Project::link() {
    std::vector<LinkedFile> files;
    for (auto& [name, file] : m_files) {
        file.linkProblems.clear();
        files.push_back({stemOf(name), file.path, file.pipelines, file.linkProblems});
    }
    checkLinks(files);
    m_pipelines.clear();
    for (const auto& [name, file] : m_files) {
        for (const PipelinePtr& pipeline : file.pipelines) {
            if (!file.isBroken()) {
                m_pipelines.emplace(pipeline->name, pipeline);
            }
        }
    }
}

std::vector<std::string> Project::brokenFiles() const {
    std::vector<std::string> names;
    for (const auto& [name, file] : m_files) {
        if (file.isBroken()) {
            names.push_back(stemOf(name));
        }
    }
    return names;
}

std::vector<Problem> Project::problemsOf(std::string_view pipeline) const {
    std::vector<Problem> problems;
    if (m_pipelines.contains(pipeline)) {
        return problems;
    }
    for (const auto& [name, file] : m_files) {
        if (file.isBroken() && mayDefine(stemOf(name), pipeline)) {
            std::ranges::copy(file.problems, std::back_inserter(problems));
            std::ranges::copy(file.linkProblems, std::back_inserter(problems));
        }
    }
    return problems;
}

std::vector<Problem> Project::allProblems() const {
    std::vector<Problem> problems = m_settingsProblems;
    for (const auto& [name, file] : m_files) {
        std::ranges::copy(file.problems, std::back_inserter(problems));
        std::ranges::copy(file.linkProblems, std::back_inserter(problems));
    }
    return problems;
}

} // namespace penstock
