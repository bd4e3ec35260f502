#include "app/command_line/syntax.h"
#include "app/commands/actions/switch.h"

namespace penstock {
namespace {

Syntax forPipeline(const Syntax& command) {
    command.withJson().option("PIPELINE", command.options().pipeline).required();
    return command;
}

Argument addRun(const Syntax& command) {
    return command.withJson().option("RUN", command.options().run, "The run's number").positive();
}

void declareStart(const Syntax& start) {
    forPipeline(start).addDate("The run's date; by default today plus the date_offset");
    start.addParams();
    start.addGuards();
    start.addFull();
}

void declareBackfill(const Syntax& backfill) {
    Options& options = forPipeline(backfill).options();
    backfill.option("--from", options.from, "The first date").required().shownAs("YYYY-MM-DD");
    backfill.option("--to", options.to, "The last date").required().shownAs("YYYY-MM-DD");
    backfill.option("--only", options.only, "Only dates that are missing, failed, or unsuccessful (either)")
        .shownAs("WHICH");
    backfill.option("--parallel", options.parallel, "Runs at once; by default max_runs").positive();
    backfill.flag("--dry-run", options.isDryRun, "List the runs, and start none");
    backfill.onFlag("--wait", [&options] { options.waits = true; }, "Wait for the runs to end");
    backfill.addParams();
    backfill.addGuards();
    backfill.addFull();
}

void declareRetry(const Syntax& retry) {
    Options& options = retry.options();
    addRun(retry).required();
    retry.option("--from", options.from, "Run this task and all after it instead").shownAs("TASK");
    retry.onFlag("--no-wait", [&options] { options.waits = false; }, "Leave it to the daemon");
    retry.onFlag("--wait", [] {}, "").hidden();
    retry.addGuards();
}

void declareSwitch(const Syntax& move) {
    Options& options = move.withJson().options();
    move.option("TABLE", options.table, "A served table or pattern; left out with --all");
    move.option("CLUSTER", options.to);
    move.flag("--all", options.all, "Every table whose store has that cluster");
    move.option("--store", options.name, "For --all: only this connection's").needs("--all");
    move.variant("--home", switchHomeCommand, "In place of CLUSTER: the one that the settings give");
    move.option("--reason", options.reason, "For the audit log");
}

} // namespace

void addActionCommands(const Syntax& program) {
    Options& options = program.options();
    declareStart(program.command("run", "Run a pipeline now, and wait for it", runCommand));
    declareStart(program.command("trigger", "Have the daemon run a pipeline now", triggerCommand));
    declareBackfill(
        program.command("backfill", "Run a pipeline for a range of dates, oldest first", backfillCommand));
    declareRetry(program.command("retry", "Run what failed again, with the files as they are now, and wait",
                                 retryCommand));

    const Syntax mark = program.command("mark", "Override how a task or gate ended", markCommand);
    addRun(mark).required();
    mark.option("TASK", options.task).required();
    mark.option("STATE", options.state, "succeeded, failed or skipped").required();
    mark.option("--reason", options.reason, "For the audit log").required();

    const Syntax cancel =
        program.command("cancel", "Stop a run, and wait until its processes are gone", cancelCommand);
    addRun(cancel);
    cancel.option("--backfill", options.backfill, "Stop this backfill's runs instead").positive();

    forPipeline(program.command("pause", "Stop following a pipeline's schedule", pauseCommand));
    forPipeline(program.command("resume", "Follow it again, from now", resumeCommand));
    declareSwitch(
        program.command("switch", "Move served tables to another cluster, or show theirs", switchCommand));
}

} // namespace penstock
