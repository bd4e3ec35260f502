#include "app/command_line/syntax.h"

namespace penstock {
namespace {

void declareHistory(const Syntax& quality) {
    Options& options = quality.options();
    quality.option("PIPELINE", options.pipeline, "Or a table");
    quality.option("TASK", options.task);
    quality.addLimit("How many dates; by default 14, or 100 in a replay");
    quality.option("--metric", options.metric, "Only rules whose name or metric holds this text");
    quality.option("--group", options.group, "Show this group, such as city=sh");
    quality.flag("--replay", options.replays, "Judge the history by the rules as the file has them now");
    quality.option("--rule", options.rules, "Replay with this rule too, or in place of its namesake")
        .shownAs("YAML")
        .repeatable();
    const Syntax marks = quality.alternatives("Marks");
    for (const auto& [name, mark, help] :
         {std::tuple{"--incident", DayMark::Incident, "Keep this date out of baselines"},
          {"--accept", DayMark::Level, "Take this date's values as the new level"},
          {"--unmark", DayMark::None, "Take either back"}}) {
        const auto take = [&options, mark](const std::string& date) {
            options.dayMark = mark;
            options.given.date = date;
        };
        marks.onOption(name, take, help).shownAs("YYYY-MM-DD");
    }
    quality.option("--reason", options.reason, "For a mark");
}

} // namespace

void addQualityCommands(const Syntax& program) {
    Options& options = program.options();
    const Syntax check =
        program.command("check", "Try a task's check, and record nothing", checkCommand).local().withJson();
    check.option("PIPELINE", options.pipeline).required();
    check.option("TASK", options.task).required();
    check.addDate("By default today plus the date_offset");
    check.addParams();

    const Syntax profile =
        program.command("profile", "Describe a table's columns, and suggest rules", profileCommand)
            .local()
            .withJson();
    profile.option("TABLE", options.table).required();
    profile.option("--where", options.where, "Only these rows").shownAs("SQL");
    profile.addConnection();
    profile.addDate("The date in templates; by default today");
    profile.addParams();

    declareHistory(
        program.command("quality", "Show, replay or mark the history of checks", qualityCommand).withJson());
}

} // namespace penstock
