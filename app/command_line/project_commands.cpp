#include "app/command_line/syntax.h"
#include "app/daemon/daemon.h"
#include "app/serving/serving_process.h"
#include "app/worker/probe.h"
#include "app/worker/worker.h"

namespace penstock {
namespace {

void addProcesses(const Syntax& program) {
    program
        .command("daemon", "Follow the schedules, and serve the control API",
                 [](const Options& options) { return runDaemon(options.target.layout); })
        .local();

    const Syntax serve = program.command(
        "serve", "Run the serving API alone; with --connect, on another host", [](const Options& options) {
            return runServing({options.target, options.listen, options.supervisor});
        });
    serve.option("--listen", serve.options().listen, "In place of serving.listen").shownAs("HOST:PORT");
    serve.option("--supervisor", serve.options().supervisor).hidden();

    const Syntax unlisted = program.under("");
    unlisted.command("probe", "", [](const Options& options) { return probeOnce(options.target.layout); });
    unlisted.command("worker", "", [](const Options& options) { return work(options.path); })
        .option("ORDER", program.options().path)
        .required();
}

void addTokenCommands(const Syntax& token) {
    Options& options = token.options();
    const Syntax add = token.command("add", "Make a token, and print it", addTokenCommand).withJson();
    add.option("NAME", options.name, "Who holds it, for the audit log").required();
    add.option("--role", options.role,
               "viewer, operator or admin; by default viewer, or with the two below, only those");
    for (auto [name, patterns] : {std::pair{"--read", &options.reads}, {"--write", &options.writes}}) {
        add.option(name, *patterns, fmt::format("Served tables that it may {}, such as 'bi.*'", name + 2))
            .shownAs("TABLES")
            .commaSeparated();
    }
    token.command("list", "List the tokens", listTokensCommand).withJson();
    token.command("revoke", "Revoke a token", revokeTokenCommand)
        .withJson()
        .option("NAME", options.name)
        .required();
}

} // namespace

void addProjectCommands(const Syntax& program) {
    Options& options = program.options();
    program.command("init", "Start a project", initCommand)
        .local()
        .option("--example", options.example, "starter, morning for a whole pipeline, counters, or cluster")
        .shownAs("NAME");
    program.command("validate", "Report every mistake in the project's files", validateCommand)
        .local()
        .withJson();
    program.command("doctor", "Check connections, channels, permissions and disk space", doctorCommand)
        .local()
        .withJson();
    program.command("schemas", "Write the JSON Schemas that editors check the files against", schemasCommand)
        .local();
    addProcesses(program);
    program
        .command("backup", "Copy the state and the embedded store, also while they are in use", backupCommand)
        .local()
        .option("FOLDER", options.path, "A new folder")
        .required();
    addTokenCommands(program.command("token", "Manage the tokens of both APIs"));
}

} // namespace penstock
