#include "app/command_line/syntax.h"

namespace penstock {

void addReportCommands(const Syntax& program) {
    Options& options = program.options();
    const Syntax status =
        program.command("status", "Show the newest run of each pipeline, or the tasks of one", statusCommand)
            .withJson();
    status.option("PIPELINE", options.pipeline);
    status.option("--run", options.run, "Show this run's tasks").positive().needs("PIPELINE");

    const Syntax runs =
        program.command("runs", "List a pipeline's runs, newest first", runsCommand).withJson();
    runs.option("PIPELINE", options.pipeline).required();
    runs.addLimit("How many; by default 20");
    runs.option("--state", options.state, "Only those in this state");

    const Syntax logs = program.command("logs", "Print a task's log", logsCommand);
    logs.option("PIPELINE", options.pipeline).required();
    logs.option("TASK", options.task).required();
    logs.option("--run", options.run, "The run's number; by default the newest that has begun").positive();
    logs.option("--attempt", options.attempt, "By default every attempt").positive();
    logs.flag("-f,--follow", options.follow, "Go on printing until the task ends");

    const Syntax next = program.command("next", "List a pipeline's next slots", nextCommand).withJson();
    next.option("PIPELINE", options.pipeline).required();
    next.option("--after", options.after, "By default now").shownAs("INSTANT");
    next.addLimit("How many; by default 5");

    const Syntax skipped =
        program.command("skipped", "List the slots that got no run, newest first", skippedCommand).withJson();
    skipped.option("PIPELINE", options.pipeline).required();
    skipped.addLimit("How many; by default 20");

    program.command("audit", "List what operators did, newest first", auditCommand)
        .withJson()
        .addLimit("How many; by default 20");
}

} // namespace penstock
