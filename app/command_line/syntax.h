#pragma once

#include "app/commands/commands.h"

#include <set>

namespace CLI { // NOLINT(readability-identifier-naming)
class App;
class Option;
} // namespace CLI

// How commands are declared. CLI11 takes half a minute to compile in each file that includes it, so only
// command_line.cpp does.

namespace penstock {

/// A handle on an option or a positional argument.
class Argument {
public:
    explicit Argument(CLI::Option* option) : m_option(option) {}

    Argument& required(bool isRequired = true);
    /// What stands for its value in the help.
    Argument& shownAs(const char* placeholder);
    Argument& hidden();
    /// A whole number from 1.
    Argument& positive();
    // For a list:
    Argument& justOne();
    Argument& repeatable();
    Argument& commaSeparated();
    // These name an argument that the same command already has.
    Argument& needs(const char* other);
    Argument& excludes(const char* other);

private:
    CLI::Option* m_option;
};

/// What parsing fills in.
struct Invocation {
    Options options;
    CommandFunction* command = nullptr;
    std::set<const CLI::App*> localOnly; ///< The commands that cannot take --connect.
};

/// A handle on the program or one of its commands. What it declares is stored in `options()`.
class Syntax {
public:
    Syntax(CLI::App& app, Invocation& invocation) : m_app(&app), m_invocation(&invocation) {}

    Options& options() const { return m_invocation->options; }

    /// The same, but what it adds is listed under this heading, or with an empty one not at all.
    Syntax under(const char* heading) const;
    /// Without a function, it needs a command of its own.
    Syntax command(const char* name, const char* summary, CommandFunction* function = nullptr) const;
    /// For options of which at most one may be given.
    Syntax alternatives(const char* heading) const;

    /// It works on the project's own files, and so do its commands.
    Syntax local() const;
    Syntax withJson() const;

    /// A name without dashes is positional. `Value` is a string, a whole number, or a vector of either.
    template <typename Value>
    Argument option(const char* name, Value& value, const std::string& help = {}) const;
    Argument onOption(const char* name, const std::function<void(const std::string&)>& take,
                      const char* help) const;
    Argument flag(const char* name, bool& isSet, const char* help = "") const;
    Argument onFlag(const char* name, const std::function<void()>& take, const char* help) const;
    /// Given this flag, another function carries out the command.
    Argument variant(const char* name, CommandFunction* function, const char* help) const;

    // Options that many commands have.
    Argument addDate(const char* help) const;
    void addParams() const;
    void addGuards(const char* help = "Lift a guard: empty, deletes, older or future") const;
    void addFull() const;
    void addLimit(const char* help) const;
    void addConnection(const char* help = "By default the warehouse") const;

private:
    CLI::App* m_app;
    Invocation* m_invocation;
    const char* m_heading = "Commands";
};

// One file each, in the order of the help.
void addProjectCommands(const Syntax& program);
void addDataCommands(const Syntax& program);
void addCounterCommands(const Syntax& program);
void addQualityCommands(const Syntax& program);
void addActionCommands(const Syntax& program);
void addReportCommands(const Syntax& program);
void addAlertCommands(const Syntax& program);

} // namespace penstock
