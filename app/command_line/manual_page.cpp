#include "app/command_line/outline.h"
#include "core/model/text.h"
#include "resources/resources.h"

#include <fmt/format.h>

#include <utility>

namespace penstock {
namespace {

std::string escaped(std::string_view text) {
    return "\\&" + replaceAll(replaceAll(replaceAll(text, "\\", "\\e"), "-", "\\-"), "'", "\\(aq");
}

std::string styled(char font, std::string_view text) {
    return fmt::format("\\f{}{}\\fR", font, escaped(text));
}

std::string argumentsOf(const Outline& command) {
    std::string text;
    for (const Outline::Entry& argument : command.arguments) {
        if (argument.help.empty()) {
            continue;
        }
        std::vector<std::string> names;
        if (!argument.position.empty()) {
            names.push_back(styled('I', argument.position));
        }
        for (const std::string& spelling : argument.spellings) {
            names.push_back(styled('B', spelling));
        }
        const bool showsValue = !argument.spellings.empty() && !argument.value.empty();
        text += fmt::format(".TP\n{}{}\n{}\n", join(names, ", "),
                            showsValue ? " " + styled('I', argument.value) : "", escaped(argument.help));
    }
    return text;
}

std::string entriesOf(const Outline& command, const std::string& parents) {
    const std::string path = parents + command.name;
    std::string usage = styled('B', path);
    for (const Outline::Entry& argument : command.arguments) {
        if (!argument.position.empty()) {
            const std::string name = styled('I', argument.position);
            usage += argument.isRequired ? " " + name : " [" + name + "]";
        } else if (argument.isRequired) {
            usage +=
                fmt::format(" {} {}", styled('B', argument.spellings.back()), styled('I', argument.value));
        }
    }
    std::string text =
        fmt::format(".TP\n{}\n{}.\n.RS\n{}.RE\n", usage, escaped(command.summary), argumentsOf(command));
    for (const Outline& inner : command.commands) {
        text += entriesOf(inner, path + " ");
    }
    return text;
}

} // namespace

std::string manualPage(const Outline& program, std::string_view version) {
    std::string commands;
    std::string_view heading;
    for (const Outline& command : program.commands) {
        if (std::exchange(heading, command.heading) != command.heading) {
            commands += fmt::format(".SS {}\n", command.heading);
        }
        commands += entriesOf(command, "");
    }
    return fmt::format(fmt::runtime(resource("manual/penstock.1.in")), fmt::arg("version", version),
                       fmt::arg("options", trimmed(argumentsOf(program))),
                       fmt::arg("commands", trimmed(commands)));
}

} // namespace penstock
