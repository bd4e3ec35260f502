#include "app/commands/commands.h"
#include "app/output/console.h"
#include "app/output/text_table.h"
#include "core/model/json_fields.h"
#include "quality/judging/verdict.h"

namespace penstock {
namespace {

std::string rangeText(const std::string& low, const std::string& high) {
    return low.empty() ? "at most " + high : high.empty() ? "at least " + low : low + " to " + high;
}

ApiPath pathOf(const Json& check, std::string last = {}) {
    ApiPath path{"pipelines", stringAt(check, "pipeline"), "checks", stringAt(check, "task")};
    if (!last.empty()) {
        path.push_back(std::move(last));
    }
    return path;
}

std::string titleOf(const Json& check) {
    return printable(stringAt(check, "task") + " of " + stringAt(check, "pipeline"));
}

// By task, or else all of a pipeline's or a table's.
Result<JsonArray> checksNamed(Client& client, const Options& options) {
    if (!options.task.empty()) {
        return JsonArray(1, JsonObject{{"pipeline", options.pipeline}, {"task", options.task}});
    }
    JsonArray checks = TRY(client.list({"checks"}, {{"pipeline", options.pipeline}, {"days", "1"}}, "after"));
    if (checks.empty()) {
        std::ranges::copy_if(TRY(client.list({"checks"}, {{"days", "1"}}, "after")),
                             std::back_inserter(checks), [&](const Json& check) {
                                 return equalsIgnoringCase(stringAt(check, "table"), options.pipeline);
                             });
    }
    if (checks.empty()) {
        TRY(client.get({"pipelines", options.pipeline}, {{"tasks", "false"}}));
    }
    return checks;
}

Result<void> showOverview(Client& client, const Options& options) {
    const JsonArray checks =
        TRY(client.list({"checks"}, {{"days", std::to_string(options.limitOr(14))}}, "after"));
    TextTable table({"PIPELINE", "TASK", "TABLE", "DATE", "VERDICT", "OLDEST TO NEWEST"});
    for (const Json& check : checks) {
        const JsonArray& days = check.at("days").as_array();
        std::string strip;
        for (const Json& day : days) {
            const char initial = stringAt(day, "verdict").front();
            strip.insert(0, initial == 'p' ? "." : toUpper({&initial, 1}));
        }
        table.add({stringAt(check, "pipeline"), stringAt(check, "task"), stringAt(check, "table"),
                   stringAt(days.at(0), "date"), stringAt(days.at(0), "verdict"), strip});
    }
    return printResult(options.json ? toText(checks) + "\n" : table.take());
}

std::string historyTable(const JsonArray& days) {
    TextTable table({"DATE", "RULE", "VERDICT", "VALUE", "EXPECTED", "NOTE"},
                    {false, false, false, true, false, false});
    for (const Json& day : days) {
        const std::string date = stringAt(day, "date");
        if (const std::string mark = stringOrEmpty(day, "mark");
            !mark.empty() || day.at("readings").as_array().empty()) {
            table.add({date, "", stringAt(day, "verdict"), "", "",
                       mark.empty() ? "nothing measured" : mark + ": " + stringAt(day, "reason")});
        }
        for (const Json& reading : day.at("readings").as_array()) {
            const std::string metric = stringAt(reading, "metric");
            const auto format = [&](const Json& object, std::string_view key) {
                const Json* number = object.as_object().if_contains(key);
                return number != nullptr && number->is_number()
                           ? formatMetric(metric, number->to_number<double>())
                           : "";
            };
            const Json* band = reading.as_object().if_contains("band");
            const std::string name = stringOrEmpty(reading, "name");
            table.add({date, name.empty() ? "(rows)" : name, name.empty() ? "" : stringAt(reading, "verdict"),
                       format(reading, "value"),
                       band != nullptr ? rangeText(format(*band, "low"), format(*band, "high")) : "",
                       enumAt<Verdict>(reading, "verdict") >= Verdict::Warn
                           ? shortened(stringOrEmpty(reading, "message"), 200)
                           : ""});
        }
    }
    return table.take();
}

Result<JsonArray> historyOf(Client& client, const Json& check, const Options& options) {
    JsonArray days =
        TRY(client.list(pathOf(check), {{"group", options.group}}, "before", options.limitOr(14)));
    bool hasAny = days.empty();
    for (Json& day : days) {
        JsonArray& readings = day.at("readings").as_array();
        const auto isOther = [&](const Json& reading) {
            return (stringOrEmpty(reading, "name") + "\n" + stringAt(reading, "metric"))
                       .find(options.metric) == std::string::npos;
        };
        readings.erase(std::remove_if(readings.begin(), readings.end(), isOther), readings.end());
        hasAny |= !readings.empty();
    }
    if (!hasAny && !(options.group + options.metric).empty() && !options.task.empty()) {
        return invalid("{} has nothing for that {} on these dates", titleOf(check),
                       options.group.empty() ? "metric" : "group (written like city=sh)");
    }
    return days;
}

std::string replayTable(const JsonArray& days) {
    TextTable table({"DATE", "WAS", "WOULD BE", "WHY"});
    std::map<std::string, std::int64_t> unmeasured;
    std::int64_t failing = 0;
    for (const Json& day : days) {
        std::vector<std::string> reasons;
        for (const Json& rule : day.at("rules").as_array()) {
            if (enumAt<Verdict>(rule, "verdict") >= Verdict::Warn) {
                reasons.push_back(stringAt(rule, "name") + ": " + stringAt(rule, "message"));
            }
        }
        for (const Json& name : day.at("unmeasured").as_array()) {
            ++unmeasured[std::string(name.as_string())];
        }
        failing += day.at("verdict") == "fail" ? 1 : 0;
        if (!reasons.empty() || enumAt<Verdict>(day, "was") >= Verdict::Warn) {
            table.add(
                {stringAt(day, "date"), stringAt(day, "was"), stringAt(day, "verdict"), join(reasons, "; ")});
        }
    }
    std::string text = fmt::format("{}{} of {} would fail\n", table.take(), grouped(failing),
                                   counted(std::ssize(days), "date"));
    for (const auto& [name, count] : unmeasured) {
        text += fmt::format("{} could not be replayed on {}, when what it counts was not measured\n",
                            printable(name), counted(count, "date"));
    }
    return text;
}

Result<JsonArray> replayOf(Client& client, const Json& check, const Options& options) {
    const JsonObject body{{"rules", JsonArray(options.rules.begin(), options.rules.end())},
                          {"limit", options.limitOr(100)}};
    return TRY(client.post(pathOf(check, "replay"), body)).at("items").as_array();
}

Result<void> markDate(Client& client, const Json& check, const Options& options) {
    const DayMark mark = options.dayMark.value();
    const Json day = TRY(client.post(
        pathOf(check, "marks"),
        {{"date", options.given.date.value()}, {"mark", nameOf(mark)}, {"reason", options.reason}}));
    const std::string meaning =
        mark == DayMark::None ? "has no mark"
        : mark == DayMark::Incident
            ? "is an incident, and stays out of baselines"
            : "is the new level" +
                  (enumAt<Verdict>(day, "verdict") > Verdict::Warn
                       ? fmt::format("; `penstock retry {}` checks it again", toText(day.at("run")))
                       : "");
    return printResult(options.json
                           ? toText(day) + "\n"
                           : fmt::format("{}: {} {}\n", titleOf(check), stringAt(day, "date"), meaning));
}

} // namespace

Result<void> qualityCommand(const Options& options) {
    const bool replays = options.replays || !options.rules.empty();
    const auto client =
        TRY(Client::open(options.target, options.dayMark ? Client::Purpose::Write : Client::Purpose::Read));
    if (options.pipeline.empty()) {
        return replays || options.dayMark ? invalid("name the check: penstock quality PIPELINE TASK")
                                          : showOverview(*client, options);
    }
    const JsonArray checks = TRY(checksNamed(*client, options));
    if (options.dayMark || replays) {
        if (checks.size() != 1) {
            return invalid("{} has {} with history, so name the task too", options.pipeline,
                           counted(std::ssize(checks), "check"));
        }
        if (options.dayMark) {
            return markDate(*client, checks.front(), options);
        }
    }
    JsonArray all;
    std::string text;
    for (const Json& check : checks) {
        const JsonArray days = TRY((replays ? replayOf : historyOf)(*client, check, options));
        text +=
            (checks.size() > 1 ? titleOf(check) + "\n" : "") + (replays ? replayTable : historyTable)(days);
        for (const Json& day : days) {
            all.push_back(
                merged({{"pipeline", check.at("pipeline")}, {"task", check.at("task")}}, day.as_object()));
        }
    }
    return printResult(options.json ? toText(all) + "\n" : text);
}

} // namespace penstock
