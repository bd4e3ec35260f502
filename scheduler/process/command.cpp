#include "scheduler/process/command.h"

#include "core/project/template.h"

#include <unistd.h>

namespace penstock {
namespace {

using Variables = std::map<std::string, std::string>;

Variables ownVariables() {
    Variables variables;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view text(*entry);
        if (const auto equals = text.find('='); equals != std::string_view::npos) {
            variables.emplace(text.substr(0, equals), text.substr(equals + 1));
        }
    }
    return variables;
}

void withhold(const Secret& secret, Variables& variables) {
    if (secret.place == Secret::Place::Environment) {
        variables.erase(secret.name);
    }
}

std::vector<std::string> entriesOf(const Variables& variables) {
    std::vector<std::string> entries;
    for (const auto& [name, value] : variables) {
        entries.push_back(fmt::format("{}={}", name, value));
    }
    return entries;
}

std::set<Secret> allSecrets(const Project& project) {
    std::set<Secret> secrets = project.connectionSecrets;
    secrets.insert(project.taskSecrets.begin(), project.taskSecrets.end());
    return secrets;
}

} // namespace

Result<Command> userCommand(const Project& project, const RunContext& run, const TaskSpec& task,
                            int attempt) {
    const Path& folder = project.settings.layout().folder;
    const TemplateValues values = TemplateValues::of(run);
    Variables variables = ownVariables();
    for (const Secret& secret : allSecrets(project)) {
        withhold(secret, variables);
    }
    std::erase_if(variables, [](const auto& entry) { return entry.first.starts_with("PENSTOCK_PARAM_"); });
    variables["PWD"] = variables["PENSTOCK_PROJECT"] = folder;
    variables["PENSTOCK_PIPELINE"] = run.pipeline;
    variables["PENSTOCK_RUN"] = std::to_string(run.id);
    variables["PENSTOCK_TASK"] = task.name;
    variables["PENSTOCK_ATTEMPT"] = std::to_string(attempt);
    variables["PENSTOCK_DATE"] = formatDate(run.date);
    variables["PENSTOCK_SLOT"] = formatInstant(run.slot, run.zone);
    variables["TZ"] = run.zone.name();
    for (const auto& [name, value] : run.params) {
        variables["PENSTOCK_PARAM_" + toUpper(name)] = value;
    }
    for (const Setting& entry : task.settings["env"].children) {
        auto value = entry.isMap() ? TRY(Secret::from(entry)).read(folder) : renderText(entry.text, values);
        variables[entry.key] = TRY(std::move(value).within("env " + entry.key));
    }

    Command command{{}, entriesOf(variables)};
    const Setting& given = task.settings["run"];
    if (given.isScalar()) {
        command.arguments = {"/bin/sh", "-c", given.text};
    }
    for (const Setting& argument : given.children) {
        command.arguments.push_back(TRY(renderText(argument.text, values)));
    }
    return command;
}

Command workerCommand(const Project& project, const Path& program, const Path& order) {
    Variables variables = ownVariables();
    for (const Secret& secret : project.taskSecrets) {
        if (!project.connectionSecrets.contains(secret)) {
            withhold(secret, variables);
        }
    }
    return {{program, "worker", order}, entriesOf(variables)};
}

std::vector<std::string> readableSecrets(const Project& project) {
    std::vector<std::string> values;
    for (const Secret& secret : allSecrets(project)) {
        if (auto value = secret.read(project.settings.layout().folder)) {
            values.push_back(std::move(*value));
        }
    }
    return values;
}

bool isInsideRunOf(const ProjectLayout& layout, std::string_view pipeline) {
    Variables variables = ownVariables();
    return variables["PENSTOCK_PROJECT"] == layout.folder && variables["PENSTOCK_PIPELINE"] == pipeline;
}

} // namespace penstock
