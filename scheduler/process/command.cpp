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

} // namespace

Result<Command> userCommand(const Attempt& attempt, const AttemptFiles& files,
                            const std::set<Secret>& secrets) {
    const RunContext& run = attempt.run.context;
    const TaskSpec& task = attempt.spec();
    const Path& folder = attempt.pipeline.project().layout().folder;
    const TemplateValues values = attempt.values();
    Variables variables = ownVariables();
    for (const Secret& secret : secrets) {
        withhold(secret, variables);
    }
    std::erase_if(variables, [](const auto& entry) {
        return entry.first.starts_with("PENSTOCK_PARAM_") || entry.first.starts_with("PENSTOCK_EACH_") ||
               entry.first == "PENSTOCK_TOKEN";
    });
    variables["PWD"] = variables["PENSTOCK_PROJECT"] = folder;
    variables["PENSTOCK_PIPELINE"] = run.pipeline;
    variables["PENSTOCK_RUN"] = std::to_string(run.id);
    variables["PENSTOCK_TASK"] = task.name;
    variables["PENSTOCK_ATTEMPT"] = std::to_string(attempt.id().number);
    variables["PENSTOCK_OUTPUT"] = files.output();
    variables["PENSTOCK_DATE"] = formatDate(run.date);
    variables["PENSTOCK_SLOT"] = formatInstant(run.slot, run.zone);
    variables["TZ"] = run.zone.name();
    for (const auto& [name, value] : run.params) {
        variables["PENSTOCK_PARAM_" + toUpper(name)] = value;
    }
    for (const auto& [name, value] : task.each) {
        variables["PENSTOCK_EACH_" + toUpper(name)] = value;
    }
    for (const Setting& entry : task.settings()["env"].children) {
        auto value = entry.isMap() ? TRY(Secret::from(entry)).read(folder) : renderText(entry.text, values);
        variables[entry.key] = TRY(std::move(value).within("env " + entry.key));
    }

    Command command{{}, entriesOf(variables)};
    const Setting& given = task.settings()["run"];
    if (given.isScalar()) {
        command.arguments = {"/bin/sh", "-c", given.text};
    }
    for (const Setting& argument : given.children) {
        command.arguments.push_back(TRY(renderText(argument.text, values)));
    }
    return command;
}

Command workerCommand(const Attempt& attempt, const AttemptFiles& files, const std::set<Secret>& secrets,
                      const Path& program) {
    Variables variables = ownVariables();
    for (const Secret& secret : secrets) {
        if (!attempt.pipeline.project().secrets().contains(secret)) {
            withhold(secret, variables);
        }
    }
    variables["PENSTOCK_OUTPUT"] = files.output();
    return {{program, "worker", files.order()}, entriesOf(variables)};
}

std::string markOf(const AttemptFiles& files) {
    return "PENSTOCK_OUTPUT=" + files.output().native();
}

std::vector<std::string> environmentWithout(const std::set<Secret>& secrets) {
    Variables variables = ownVariables();
    for (const Secret& secret : secrets) {
        withhold(secret, variables);
    }
    return entriesOf(variables);
}

std::vector<std::string> secretTexts(const std::set<Secret>& secrets, const ProjectSettings& project) {
    // Shorter lines, such as the braces of JSON, give nothing away, and masking them would garble the log.
    constexpr std::size_t shortestLine = 4;
    std::vector<std::string> texts = project.privateUrls();
    for (const Secret& secret : secrets) {
        const std::string value = secret.read(project.layout().folder).value_or("");
        texts.push_back(value);
        for (const auto line : split(value, '\n')) {
            if (trimmed(line) != value && trimmed(line).size() >= shortestLine) {
                texts.emplace_back(trimmed(line));
            }
        }
    }
    return texts;
}

bool isInsideRunOf(const ProjectLayout& layout, std::string_view pipeline) {
    Variables variables = ownVariables();
    return variables["PENSTOCK_PROJECT"] == layout.folder && variables["PENSTOCK_PIPELINE"] == pipeline;
}

} // namespace penstock
