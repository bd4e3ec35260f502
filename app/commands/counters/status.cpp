#include "app/commands/commands.h"
#include "app/connections.h"
#include "app/counters/open_counter.h"
#include "app/output/console.h"
#include "app/output/run_text.h"
#include "app/output/text_table.h"
#include "core/model/text.h"
#include "core/project/project.h"

namespace penstock {
namespace {

std::vector<std::string> rowOf(const std::string& counter, const Setting& tailer) {
    const auto figure = [&](std::string_view name) { return grouped(tailer[name].integer().value_or(0)); };
    const std::chrono::duration<double> lag(parseNumber<double>(tailer["lag_seconds"].text).value_or(0));
    return {counter,
            tailer["name"].text,
            tailer["complete_to"] ? shortTime(tailer["complete_to"].text) : "",
            tailer["retired"].boolean() == true ? "retired"
                                                : formatDuration(std::chrono::round<Duration>(lag)),
            figure("events"),
            figure("bad_lines"),
            figure("behind_bytes"),
            figure("lost_bytes")};
}

std::string describe(const Setting& statuses) {
    TextTable table(
        {"COUNTER", "TAILER", "COMPLETE TO", "LAG", "EVENTS", "BAD LINES", "BYTES BEHIND", "BYTES LOST"},
        {false, false, false, true, true, true, true, true});
    std::string notes;
    for (const Setting& status : statuses.children) {
        const std::string& name = status["name"].text;
        for (const Setting& tailer : status["tailers"].children) {
            table.add(rowOf(name, tailer));
        }
        if (status["tailers"].children.empty()) {
            notes += fmt::format(
                "{0} has had no tailer yet: start the daemon, or `penstock counters run {0}`\n", name);
        }
        for (const Setting& problem : status["problems"].children) {
            const std::string& details = problem["details"].text;
            notes +=
                printableLines(fmt::format("{}: {}{}{}", problem["alertname"].text, problem["summary"].text,
                                           details.empty() ? "" : "\n", details),
                               "  ") +
                "\n";
        }
    }
    return table.take() + (notes.empty() ? "" : "\n" + notes);
}

Result<Json> statusOf(const ProjectSettings& project, const std::string& name) {
    return parseJson(TRY(TRY(openCounter(project, name))->ask("status", {})));
}

} // namespace

Result<void> counterStatusCommand(const Options& options) {
    const ProjectSettings project = TRY(Project::loadSettings(options.target.layout, findExtensions));
    JsonArray statuses;
    // One store's outage should not hide the other counters.
    Result<void> outcome;
    if (!options.name.empty()) {
        statuses.push_back(TRY(statusOf(project, options.name)));
    } else {
        for (const std::string& name : project.file()["counters"].keys()) {
            if (auto status = statusOf(project, name).within(name)) {
                statuses.push_back(std::move(*status));
            } else {
                printNote(printableLines(status.error().message) + "\n");
                outcome = Failure({.kind = status.error().kind, .message = {}});
            }
        }
    }
    TRY(printResult(!options.json ? describe(settingFromJson(statuses))
                                  : toText(options.name.empty() ? Json(statuses) : statuses.front()) + "\n"));
    return outcome;
}

} // namespace penstock
