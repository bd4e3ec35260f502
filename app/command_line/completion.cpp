#include "app/command_line/outline.h"
#include "app/connections.h"
#include "core/model/text.h"
#include "core/project/project.h"

#include <ranges>

namespace penstock {
namespace {

/// Where the words so far have led.
class Position {
public:
    explicit Position(const Outline& program) : m_path{&program} {}

    void pass(const std::string& word) {
        const auto& commands = m_path.back()->commands;
        if (const Outline::Entry* option = std::exchange(m_awaited, nullptr)) {
            m_given[option->spellings.back()] = word;
        } else if (word.starts_with('-')) {
            m_awaited = optionWithValue(word);
        } else if (const auto inner = std::ranges::find(commands, word, &Outline::name);
                   inner != commands.end()) {
            m_path.push_back(&*inner);
        } else if (const Outline::Entry* argument = nextPositional()) {
            m_given[argument->position] = word;
        }
    }

    /// Each with its help.
    std::map<std::string, std::string> choices(bool wantsOption) const {
        std::map<std::string, std::string> choices;
        if (wantsOption && m_awaited == nullptr) {
            for (const Outline::Entry& argument : m_path.back()->arguments) {
                for (const std::string& spelling : argument.spellings) {
                    choices[spelling] = argument.help;
                }
            }
            choices["--help"] = "Show what it takes";
            return choices;
        }
        const Outline::Entry* argument = m_awaited != nullptr ? m_awaited : nextPositional();
        if (argument != nullptr) {
            for (std::string& name :
                 namesFor(m_awaited != nullptr ? argument->spellings.back() : argument->position)) {
                choices[std::move(name)];
            }
        }
        if (m_awaited == nullptr) {
            for (const Outline& command : m_path.back()->commands) {
                choices[command.name] = command.summary;
            }
        }
        return choices;
    }

private:
    const Outline::Entry* optionWithValue(const std::string& word) const {
        for (const Outline* command : m_path) {
            for (const Outline::Entry& argument : command->arguments) {
                if (!argument.value.empty() && std::ranges::contains(argument.spellings, word)) {
                    return &argument;
                }
            }
        }
        return nullptr;
    }

    const Outline::Entry* nextPositional() const {
        const auto& arguments = m_path.back()->arguments;
        const auto next = std::ranges::find_if(arguments, [&](const Outline::Entry& argument) {
            return !argument.position.empty() && !m_given.contains(argument.position);
        });
        return next != arguments.end() ? &*next : nullptr;
    }

    std::string given(const std::string& argument, const std::string& fallback) const {
        return m_given.contains(argument) ? m_given.at(argument) : fallback;
    }

    std::vector<std::string> namesFor(const std::string& argument) const {
        const auto project = Project::load({std::filesystem::absolute(given("-C", "."))}, findExtensions);
        if (!project) {
            return {};
        }
        if (argument == "PIPELINE") {
            return keysOf(project->pipelines());
        }
        if (const auto pipeline = project->pipelines().find(given("PIPELINE", ""));
            argument == "TASK" && pipeline != project->pipelines().end()) {
            return {std::from_range, pipeline->second->tasks() | std::views::transform(&TaskSpec::name)};
        }
        if (argument.starts_with("--") && argument.ends_with("-connection")) {
            return project->settings().connections().keys();
        }
        const Setting& settings = project->settings().file();
        const bool isCounter = argument == "NAME" && m_path.size() > 1 && m_path[1]->name == "counters";
        return settings[argument == "CHANNEL" ? "channels"
                        : argument == "TABLE" ? "served"
                        : isCounter           ? "counters"
                                              : ""]
            .keys();
    }

    std::vector<const Outline*> m_path;
    const Outline::Entry* m_awaited = nullptr; ///< The option whose value comes next.
    std::map<std::string, std::string> m_given;
};

// A shell inserts a choice as it is.
bool needsNoQuotes(std::string_view name) {
    return std::ranges::all_of(name, [](char c) { return isWordByte(c) || c == '-' || c == '.'; });
}

} // namespace

std::string completions(const Outline& program, std::span<const std::string> words) {
    const std::string start = words.empty() ? "" : words.back();
    Position position(program);
    for (std::size_t word = 0; word + 1 < words.size(); ++word) {
        position.pass(words[word]);
    }
    std::string lines;
    for (const auto& [choice, help] : position.choices(start.starts_with('-'))) {
        if (choice.starts_with(start) && needsNoQuotes(choice)) {
            lines += fmt::format("{}{}{}\n", choice, help.empty() ? "" : "\t", help);
        }
    }
    return lines;
}

} // namespace penstock
