#include "app/commands/commands.h"
#include "app/output/console.h"
#include "app/worker/worker.h"

#include <CLI/CLI.hpp>

#include <csignal>

namespace penstock {
namespace {

constexpr int failedStatus = 1;
constexpr int mistakeStatus = 2;
constexpr int unreachableStatus = 3;

int report(const Error& error) {
    if (!error.message.empty()) {
        printNote(printableLines(error.message) + "\n");
    }
    if (error.kind == Error::Kind::Invalid) {
        return mistakeStatus;
    }
    return error.kind == Error::Kind::Unreachable ? unreachableStatus : failedStatus;
}

class CommandLine {
public:
    CommandLine() {
        m_app.add_option("-C", m_folder, "The project's folder; by default the current one")
            ->type_name("DIR");
        m_app.set_version_flag("--version", "penstock " PENSTOCK_VERSION);
        m_app.require_subcommand(0, 1)->fallthrough();
        addProjectCommands();
        addDataCommands();
        addReportCommands();
        auto* worker = m_app.add_subcommand("worker")->group("");
        worker->add_option("ORDER", m_order)->required();
        worker->callback([this] { m_chosen = [this](const ProjectLayout&) { return work(m_order); }; });
    }

    Result<void> run(int argc, char** argv) {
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
        if (!m_chosen) {
            return invalid("{}", trimmed(m_app.help()));
        }
        return m_chosen({std::filesystem::weakly_canonical(std::filesystem::absolute(m_folder))});
    }

private:
    template <typename Options>
    std::pair<CLI::App*, Options*> add(const char* name, const char* summary,
                                       Result<void> (*command)(const ProjectLayout&, const Options&)) {
        auto options = std::make_shared<Options>();
        auto* app = m_app.add_subcommand(name, summary);
        app->callback(
            [=, this] { m_chosen = [=](const ProjectLayout& layout) { return command(layout, *options); }; });
        if constexpr (requires { options->json; }) {
            app->add_flag("--json", options->json, "Print JSON");
        }
        m_names.emplace_back(name);
        return {app, options.get()};
    }

    static void addDateAndParams(CLI::App& app, DateAndParams& given, const char* dateHelp) {
        app.add_option_function<std::string>(
               "--date", [&](const std::string& text) { given.date = text; }, dateHelp)
            ->type_name("YYYY-MM-DD");
        app.add_option("--param", given.params, "Set a parameter")
            ->type_name("NAME=VALUE")
            ->allow_extra_args(false);
    }

    void addProjectCommands() {
        const auto [init, initOptions] = add("init", "Start a project", initCommand);
        init->add_option("--example", initOptions->example, "starter, or morning for a whole pipeline")
            ->type_name("NAME");

        add("validate", "Report every mistake in the project's files", validateCommand);

        const auto [run, options] = add("run", "Run a pipeline now, and wait for it", runCommand);
        run->add_option("PIPELINE", options->pipeline)->required();
        addDateAndParams(*run, options->given, "The run's date; by default today plus the date_offset");
        run->add_option("--allow", options->allow, "Lift a guard: empty, deletes, older or future")
            ->type_name("GUARD")
            ->delimiter(',')
            ->allow_extra_args(false);
    }

    void addDataCommands() {
        const auto [query, options] = add("query", "Run SQL, and print its rows", queryCommand);
        query->add_option("SQL", options->sql)->required();
        query->add_option("--connection", options->connection, "By default the warehouse")->type_name("NAME");
        query->add_option("--format", options->format, "table, csv or jsonl")->type_name("FORMAT");
        query->add_flag_callback(
            "--json", [format = &options->format] { *format = "jsonl"; }, "The same as --format jsonl");
        addDateAndParams(*query, options->given, "The date in the paths of sources; by default today");

        const auto [get, getOptions] = add("get", "Print a served row as JSON", getCommand);
        get->add_option("TABLE", getOptions->table)->required();
        get->add_option("KEY", getOptions->key, "The key's columns, joined by _")->required();
        get->add_option("--columns", getOptions->columns, "Print only these")
            ->type_name("A,B")
            ->delimiter(',')
            ->allow_extra_args(false);
        get->add_flag("--json")->group("");
    }

    void addReportCommands() {
        const CLI::Range fromOne(std::int64_t{1}, std::int64_t{INT32_MAX}, "from 1");
        const auto [status, statusOptions] =
            add("status", "Show the newest run of each pipeline, or the tasks of one", statusCommand);
        status->add_option("PIPELINE", statusOptions->pipeline);

        const auto [runs, runsOptions] = add("runs", "List a pipeline's runs, newest first", runsCommand);
        runs->add_option("PIPELINE", runsOptions->pipeline)->required();
        runs->add_option("--limit", runsOptions->limit, "How many")->check(fromOne)->capture_default_str();

        const auto [logs, options] = add("logs", "Print a task's log", logsCommand);
        logs->add_option("PIPELINE", options->pipeline)->required();
        logs->add_option("TASK", options->task)->required();
        logs->add_option("--run", options->run, "The run's number; by default the newest")->check(fromOne);
        logs->add_option("--attempt", options->attempt, "By default every attempt")->check(fromOne);
        logs->add_flag("-f,--follow", options->follow, "Go on printing until the task ends");
    }

    std::string hintAtCommand() const {
        const auto unknown = m_app.remaining();
        const std::string hint = unknown.empty() ? "" : suggestion(unknown.front(), m_names);
        return hint.empty() ? "; penstock --help lists the commands" : hint;
    }

    CLI::App m_app{"Computes tables, checks them, and publishes only the good ones.", "penstock"};
    std::string m_folder = ".";
    std::string m_order;
    std::vector<std::string> m_names;
    std::function<Result<void>(const ProjectLayout&)> m_chosen;
};

} // namespace
} // namespace penstock

int main(int argc, char** argv) try {
    // A write past a limit on file size should fail, as on a full disk. A parent may have left children
    // unwaitable.
    std::ignore = std::signal(SIGXFSZ, SIG_IGN);
    std::ignore = std::signal(SIGCHLD, SIG_DFL);
    const auto result = penstock::CommandLine().run(argc, argv);
    return result ? 0 : penstock::report(result.error());
} catch (const std::exception& exception) {
    return penstock::report({.message = exception.what()});
}
