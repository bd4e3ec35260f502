#include "app/command_line/syntax.h"

namespace penstock {
namespace {

void declareAlertAction(const Syntax& action) {
    action.withJson().option("ID", action.options().ids).positive();
    action.flag("--all", action.options().all, "All that are firing");
}

void declareAlerts(const Syntax& alerts) {
    Options& options = alerts.withJson().options();
    alerts.flag("--all", options.all, "Also past ones, and those that follow from another");
    alerts.addLimit("How many; with --all, by default 100");
    const Syntax below = alerts.under("Alerts");
    below.command("show", "Show one in full", showAlertCommand)
        .withJson()
        .option("ID", options.ids)
        .required()
        .justOne();
    below.command("test", "Send a test message", testChannelCommand)
        .withJson()
        .option("CHANNEL", options.name)
        .required();
    below.command("channels", "Show how each channel is doing", channelsCommand).withJson();
    declareAlertAction(below.command("resolve", "Close alerts by hand", resolveAlertsCommand));
}

void declareSilence(const Syntax& silence) {
    Options& options = silence.withJson().options();
    silence.option("LABEL=VALUE", options.matchers, "A value may hold * and ?");
    silence.option("--for", options.length, "How long").shownAs("DURATION");
    silence.option("--until", options.to, "Or else its end").shownAs("INSTANT");
    silence.option("--reason", options.reason, "For the audit log");
    silence.option("--end", options.ids, "End this silence now")
        .shownAs("ID")
        .justOne()
        .excludes("LABEL=VALUE");
}

} // namespace

void addAlertCommands(const Syntax& program) {
    declareAlerts(program.command("alerts", "List the alerts that are firing", alertsCommand));
    declareAlertAction(program.command("ack", "Stop the repeats and escalation of alerts", ackCommand));
    declareSilence(
        program.command("silence", "Keep alerts from being sent, or list the silences", silenceCommand));

    const Syntax probes =
        program.command("probes", "Show what the probes found, or one's history", probesCommand).withJson();
    probes.option("PROBE", probes.options().name);
    probes.addLimit("How many looks; by default 20");
}

} // namespace penstock
