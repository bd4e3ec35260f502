#include "app/api/routes.h"
#include "core/model/json_fields.h"
#include "core/model/quality_json.h"
#include "core/project/reading/formats.h"
#include "core/project/reading/schema.h"
#include "core/project/reading/yaml.h"
#include "quality/replay.h"

namespace penstock::routes {
namespace {

CheckName checkOf(const Call& call) {
    return {call.names.at("pipeline"), call.names.at("task")};
}

JsonObject dayToJson(const StoredDay& stored) {
    JsonObject json{
        {"date", formatDate(stored.date)}, {"run", stored.run}, {"verdict", nameOf(stored.day.verdict)}};
    if (stored.mark != DayMark::None) {
        json["mark"] = nameOf(stored.mark);
        json["reason"] = stored.reason;
    }
    return json;
}

// History outlives a check's file, so only a check without any must be in one.
Result<void> requireCheck(const Call& call) {
    const CheckName check = checkOf(call);
    if (TRY(call.state.quality().days(check, {}, 1)).empty()) {
        TRY(TRY(call.scheduler.pipeline(check.pipeline))->checkNamed(check.task));
    }
    return {};
}

Result<Rule> ruleFromYaml(const std::string& text, const ProjectSettings& project) {
    static const Setting schema = builtInSchema("pipeline");
    Problems problems("the rule");
    Setting rules = parseYaml(text, problems).value_or(Setting());
    if (!rules.isList()) {
        rules = {.kind = Setting::Kind::List, .children = {rules}};
    }
    std::set<Secret> secrets;
    const Extensions extensions;
    if (problems.isEmpty()) {
        SchemaChecker(schema, Formats{project, extensions, {.assumeParams = true}, secrets}, problems)
            .check(rules, schema["$defs"]["check"]["properties"]["rules"], "");
    }
    TRY(failOnAny(problems.take()));
    auto all = TRY(Rule::allOf(rules));
    return all.size() == 1 ? Result<Rule>(std::move(all.front())) : invalid("give one rule at a time");
}

Result<std::vector<Rule>> rulesToReplay(const Setting& check, const Call& call) {
    auto rules = TRY(Rule::allOf(check["rules"]));
    for (const std::string& text : call.body["rules"].texts()) {
        Rule given = TRY(ruleFromYaml(text, call.project.settings()));
        std::erase_if(rules, [&](const Rule& rule) { return rule.name == given.name; });
        rules.push_back(std::move(given));
    }
    return rules;
}

JsonObject replayedToJson(const StoredDay& stored, const Judgement& judgement, std::span<const Rule> rules) {
    JsonArray unmeasured;
    for (const Rule& rule : rules) {
        if (std::ranges::none_of(judgement.results, [&](const RuleResult& result) {
                return result.reading.name == rule.name;
            })) {
            unmeasured.emplace_back(rule.name);
        }
    }
    return {{"date", formatDate(stored.date)},
            {"was", nameOf(stored.day.verdict)},
            {"verdict", nameOf(judgement.day.verdict)},
            {"rules", toJsonArray(judgement.results)},
            {"unmeasured", std::move(unmeasured)}};
}

} // namespace

Answer listChecks(const Call& call) {
    const auto limit = TRY(call.limit());
    const auto dayCount = std::clamp<std::int64_t>(TRY(call.number("days", 14)), 1, 400);
    JsonArray items;
    for (const auto& [id, name] :
         TRY(call.state.quality().checks(call.query("pipeline"), TRY(call.number("after")), limit))) {
        const auto days = TRY(call.state.quality().days(name, {}, dayCount));
        JsonArray newest;
        std::ranges::transform(days, std::back_inserter(newest), dayToJson);
        items.push_back(JsonObject{{"id", id},
                                   {"pipeline", name.pipeline},
                                   {"task", name.task},
                                   {"table", days.empty() ? "" : days.front().day.table},
                                   {"days", std::move(newest)}});
    }
    return page(std::move(items), limit, "id");
}

Answer getCheckHistory(const Call& call) {
    constexpr std::int64_t mostGroupsListed = 100;
    TRY(requireCheck(call));
    const auto limit = TRY(call.limit());
    const std::string group = call.query("group");
    const auto before = call.query("before").empty()
                            ? std::nullopt
                            : std::optional(TRY(parseDate(call.query("before")).within("before")));
    QualityStore store = call.state.quality();
    JsonArray items;
    for (StoredDay& stored : TRY(store.days(checkOf(call), before, limit))) {
        stored.day.readings = TRY(store.readings(stored, group));
        JsonObject item = merged(dayToJson(stored), toJson(stored.day));
        if (group.empty() && !stored.day.grouping.empty() && stored.day.verdict >= Verdict::Warn) {
            putIfAny(item, "groups", TRY(store.troubledGroups(stored, mostGroupsListed)));
        }
        items.push_back(std::move(item));
    }
    return page(std::move(items), limit, "date");
}

Answer replayCheck(const Call& call) {
    // The daemon does nothing else meanwhile.
    constexpr std::size_t mostReadings = 1'000'000;
    const CheckName name = checkOf(call);
    TRY(failOnAny(call.project.problemsOf(name.pipeline)));
    const PipelinePtr pipeline = TRY(call.scheduler.pipeline(name.pipeline));
    const Setting& check = pipeline->tasks()[TRY(pipeline->checkNamed(name.task))].settings()["check"];
    const auto rules = TRY(rulesToReplay(check, call));
    const auto limit = call.body["limit"].integer().value_or(100);
    // The first date shown needs earlier ones to be compared with.
    const std::int64_t leadIn =
        std::ranges::any_of(rules, &Rule::comparesDates) || check["group_by"] ? 70 : 0;
    auto days = TRY(call.state.quality().days(name, {}, limit + leadIn));
    Replay replay(rules, check["allow_empty"].boolean() == true);
    JsonArray items;
    for (std::size_t count = 0; !days.empty(); days.pop_back()) {
        StoredDay& stored = days.back();
        stored.day.readings = TRY(call.state.quality().readings(stored, std::nullopt));
        count += stored.day.readings.size();
        if (count + stored.day.readings.size() * (days.size() - 1) > mostReadings) {
            return invalid("a replay can judge {} values, and these dates have more; ask for fewer",
                           grouped(mostReadings));
        }
        const auto levels = TRY(call.state.quality().levels(stored));
        const Judgement judgement = TRY(replay.judge(stored.date, stored.day, stored.mark, levels));
        if (std::ssize(days) <= limit) {
            items.push_back(replayedToJson(stored, judgement, rules));
        }
    }
    std::ranges::reverse(items);
    return reply(JsonObject{{"items", std::move(items)}});
}

Answer markCheckDay(const Call& call) {
    TRY(requireCheck(call));
    const CheckName check = checkOf(call);
    const Date date = TRY(parseDate(call.body["date"].text).within("date"));
    const auto mark = TRY(choice<DayMark>("mark", call.body["mark"].text));
    const std::string& reason = call.body["reason"].text;
    if (mark != DayMark::None && trimmed(reason).empty()) {
        return invalid("a mark needs a reason");
    }
    JsonObject marked;
    TRY(call.state.transact([&]() -> Result<void> {
        auto days = TRY(call.state.quality().days(check, date + 1, 1));
        if (days.empty() || days.front().date != date) {
            return fail(Error::Kind::NotFound, "{} of {} has not been checked for {}", printable(check.task),
                        printable(check.pipeline), formatDate(date));
        }
        StoredDay& day = days.front();
        TRY(call.state.quality().mark(day, mark, reason));
        day.mark = mark;
        day.reason = reason;
        marked = dayToJson(day);
        return call.state.journal().addAudit(call.actor, "mark_date",
                                             {{"pipeline", check.pipeline},
                                              {"task", check.task},
                                              {"date", formatDate(date)},
                                              {"mark", nameOf(mark)},
                                              {"reason", reason}});
    }));
    return reply(std::move(marked));
}

} // namespace penstock::routes
