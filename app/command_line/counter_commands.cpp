#include "app/command_line/syntax.h"

namespace penstock {
namespace {

Syntax forCounter(const Syntax& command) {
    command.option("NAME", command.options().name, "An entry under `counters`").required();
    return command;
}

Argument addParameter(const Syntax& command, const char* option, const char* parameter, const char* help) {
    return command.onOption(
        option,
        [&question = command.options().question, parameter](const std::string& text) {
            question[parameter] = text;
        },
        help);
}

// Its answer is always JSON.
Syntax forQuestion(const Syntax& command) {
    forCounter(command).flag("--json", command.options().json).hidden();
    addParameter(command, "--domain", "domain", "Only the URLs of this domain").shownAs("DOMAIN");
    return command;
}

Syntax overRange(const Syntax& command) {
    addParameter(command, "KEY", "key", "By default all keys together");
    addParameter(command, "--window", "window", "minute, hour or day").shownAs("WINDOW");
    addParameter(command, "--from", "from", "The start, as an instant or a date").shownAs("TIME");
    addParameter(command, "--to", "to", "The end").shownAs("TIME");
    command.option("--where", command.options().matchers, "Only events with this value")
        .shownAs("DIMENSION=VALUE")
        .repeatable();
    return command;
}

void addQuestions(const Syntax& counters) {
    const Syntax get =
        overRange(forQuestion(counters.command("get", "Print totals and series as JSON", getCountsCommand)));
    addParameter(get, "--by", "by", "Split by this dimension").shownAs("DIMENSION");

    const Syntax top =
        forQuestion(counters.command("top", "Print the keys with the most events as JSON", topKeysCommand));
    addParameter(top, "--metric", "metric", "What to rank by").shownAs("METRIC");
    addParameter(top, "-n,--limit", "limit", "How many, up to 100; by default 10").shownAs("N");

    const Syntax funnel = overRange(
        forQuestion(counters.command("funnel", "Print the rates between metrics as JSON", funnelCommand)));
    addParameter(funnel, "--steps", "steps", "Metrics, in order; by default the counter's `funnel`")
        .shownAs("A,B,C");
}

} // namespace

void addCounterCommands(const Syntax& program) {
    Options& options = program.options();
    const Syntax counters =
        program.command("counters", "Count events from logs, and ask for the counts").local();

    const Syntax run =
        forCounter(counters.command("run", "Count this host's logs, as the daemon does", runCounterCommand));
    run.flag("--until-idle", options.untilIdle, "End once all that the logs hold is counted");
    run.option("--tailer", options.tailer, "What this host's stream is called; it is remembered")
        .shownAs("NAME");
    run.option("--supervisor", options.supervisor).hidden();

    addQuestions(counters);
    counters.command("status", "Show how far each tailer has come", counterStatusCommand)
        .withJson()
        .option("NAME", options.name, "By default every counter");

    const Syntax rebuild = forCounter(
        counters.command("rebuild", "Count this host's share again from the archive", rebuildCounterCommand));
    rebuild.addDate("This day");
    rebuild.flag("--all", options.all, "Start afresh from the whole archive").excludes("--date");
    rebuild.addGuards("deletes: even if the archive has fewer events than were counted");

    forCounter(
        counters.command("retire", "Keep a tailer's counts, but stop waiting for it", retireTailerCommand))
        .option("TAILER", options.tailer)
        .required();
}

} // namespace penstock
