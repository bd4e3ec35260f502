#include "app/command_line/command_line.h"

#include "app/command_line/outline.h"
#include "app/command_line/syntax.h"
#include "app/output/console.h"
#include "core/model/text.h"

#include <CLI/CLI.hpp>

namespace penstock {

Argument& Argument::required(bool isRequired) {
    m_option->required(isRequired);
    return *this;
}

Argument& Argument::shownAs(const char* placeholder) {
    m_option->type_name(placeholder);
    return *this;
}

Argument& Argument::hidden() {
    m_option->group("");
    return *this;
}

Argument& Argument::positive() {
    m_option->check(CLI::Range(std::int64_t{1}, std::int64_t{INT32_MAX}, "from 1"));
    return *this;
}

Argument& Argument::justOne() {
    m_option->expected(1);
    return *this;
}

Argument& Argument::repeatable() {
    m_option->allow_extra_args(false);
    return *this;
}

Argument& Argument::commaSeparated() {
    m_option->delimiter(',');
    return repeatable();
}

Argument& Argument::needs(const char* other) {
    m_option->needs(std::string(other));
    return *this;
}

Argument& Argument::excludes(const char* other) {
    m_option->excludes(std::string(other));
    return *this;
}

Syntax Syntax::command(const char* name, const char* summary, CommandFunction* function) const {
    CLI::App& app = *m_app->add_subcommand(name, summary)->group(m_heading);
    if (function == nullptr) {
        app.require_subcommand(1);
    }
    // A subcommand is called back before its parent.
    app.callback(
        [&chosen = m_invocation->command, function] { chosen = chosen != nullptr ? chosen : function; });
    return {app, *m_invocation};
}

Syntax Syntax::alternatives(const char* heading) const {
    return {*m_app->add_option_group(heading)->require_option(0, 1), *m_invocation};
}

template <typename Value>
Argument Syntax::option(const char* name, Value& value, const std::string& help) const {
    return Argument(m_app->add_option(name, value, help));
}

template Argument Syntax::option(const char*, std::string&, const std::string&) const;
template Argument Syntax::option(const char*, int&, const std::string&) const;
template Argument Syntax::option(const char*, std::int64_t&, const std::string&) const;
template Argument Syntax::option(const char*, std::vector<std::string>&, const std::string&) const;
template Argument Syntax::option(const char*, std::vector<std::int64_t>&, const std::string&) const;

Argument Syntax::onOption(const char* name, const std::function<void(const std::string&)>& take,
                          const char* help) const {
    return Argument(m_app->add_option_function<std::string>(name, take, help));
}

Argument Syntax::flag(const char* name, bool& isSet, const char* help) const {
    return Argument(m_app->add_flag(name, isSet, help));
}

Argument Syntax::onFlag(const char* name, const std::function<void()>& take, const char* help) const {
    return Argument(m_app->add_flag_callback(name, take, help));
}

namespace {

bool isListed(const CLI::App* command) {
    return !command->get_group().empty();
}

Outline::Entry entryOf(const CLI::Option& option) {
    const std::string type = option.get_type_name();
    Outline::Entry entry{.position = option.get_positional() ? option.get_name(true) : "",
                         .value = option.get_expected_min() == 0 ? ""
                                  : type.starts_with("INT")      ? "N"
                                                                 : type,
                         .help = option.get_description(),
                         .isRequired = option.get_required()};
    for (const std::string& name : option.get_snames()) {
        entry.spellings.push_back("-" + name);
    }
    for (const std::string& name : option.get_lnames()) {
        entry.spellings.push_back("--" + name);
    }
    return entry;
}

Outline outlineOf(const CLI::App& app) {
    Outline outline{app.get_name(), app.get_description(), app.get_group()};
    for (const CLI::Option* option : app.get_options()) {
        if (!option->get_group().empty() && option != app.get_help_ptr()) {
            outline.arguments.push_back(entryOf(*option));
        }
    }
    for (const CLI::App* inner : app.get_subcommands(isListed)) {
        // A group of options is a command without a name.
        if (inner->get_name().empty()) {
            outline.arguments.append_range(outlineOf(*inner).arguments);
        } else {
            outline.commands.push_back(outlineOf(*inner));
        }
    }
    return outline;
}

class CommandLine {
public:
    CommandLine() {
        const Syntax program(m_app, m_invocation);
        program.option("-C", m_folder, "The project's folder; by default the current one").shownAs("DIR");
        program
            .option("--connect", program.options().target.url,
                    "Use the daemon at this URL, with the token in PENSTOCK_TOKEN")
            .shownAs("URL");
        program.option("--token-file", m_tokenFile, "For --connect: read the token from a file")
            .shownAs("FILE");
        program.option("--ca-file", m_authorities, "For --connect: trust these certificates").shownAs("FILE");
        m_app.set_version_flag("--version", "penstock " PENSTOCK_VERSION);
        m_app.require_subcommand(0, 1)->fallthrough();
        addProjectCommands(program.under("The project"));
        addDataCommands(program.under("Data"));
        addCounterCommands(program.under("Data"));
        addQualityCommands(program.under("Quality"));
        addActionCommands(program.under("Actions"));
        addReportCommands(program.under("Reports"));
        addAlertCommands(program.under("Alerts"));
    }

    Result<void> run(int argc, char** argv) {
        // For the build and for shells. What follows --complete is unfinished, so it cannot be parsed.
        const std::vector<std::string> words(argv + std::min(argc, 1), argv + argc);
        if (words == std::vector<std::string>{"--manual"}) {
            return printResult(manualPage(outlineOf(m_app), PENSTOCK_VERSION));
        }
        if (!words.empty() && words.front() == "--complete") {
            return printResult(completions(outlineOf(m_app), std::span(words).subspan(1)));
        }
        try {
            m_app.parse(argc, argv);
        } catch (const CLI::Success& helpOrVersion) {
            m_app.exit(helpOrVersion);
            return {};
        } catch (const CLI::ParseError& error) {
            return invalid("{}{}", error.what(),
                           m_app.get_subcommands().empty() ? hintAtCommand()
                                                           : "; --help shows what it takes");
        }
        if (m_invocation.command == nullptr) {
            return invalid("{}", trimmed(m_app.help()));
        }
        Target& target = m_invocation.options.target;
        if (!target.url.empty() && m_invocation.localOnly.contains(m_app.get_subcommands().front())) {
            return invalid("{} works on the project's own files, so it cannot take --connect",
                           m_app.get_subcommands().front()->get_name());
        }
        target.layout = {std::filesystem::weakly_canonical(std::filesystem::absolute(m_folder))};
        target.tokenFile = m_tokenFile;
        target.authorities = m_authorities;
        return m_invocation.command(m_invocation.options);
    }

private:
    std::string hintAtCommand() const {
        std::vector<std::string> names;
        for (const CLI::App* command : m_app.get_subcommands(isListed)) {
            names.push_back(command->get_name());
        }
        const auto unknown = m_app.remaining();
        const std::string hint = unknown.empty() ? "" : suggestion(unknown.front(), names);
        return hint.empty() ? "; penstock --help lists the commands" : hint;
    }

    CLI::App m_app{"Computes tables, checks them, and publishes only the good ones.", "penstock"};
    Invocation m_invocation;
    std::string m_folder = ".";
    std::string m_tokenFile;
    std::string m_authorities;
};

} // namespace

Result<void> runCommandLine(int argc, char** argv) {
    return CommandLine().run(argc, argv);
}

} // namespace penstock
