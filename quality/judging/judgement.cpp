#include "quality/judging/judgement.h"

#include "core/model/enum_names.h"
#include "core/model/text.h"
#include "quality/judging/baseline.h"
#include "quality/judging/verdict.h"

#include <set>

namespace penstock {
namespace {

constexpr int daysForGroups = 14;

Result<std::set<std::string>> vanishedGroups(const Measures& measures, const Recall& recall) {
    std::set<std::string> vanished;
    const GroupMeasures& present = *measures.byMetric.at(rowCountMetric);
    if (measures.grouping.empty() || present.empty()) {
        return vanished;
    }
    for (const auto& [group, past] : TRY(recall(measures.grouping, rowCountMetric, daysForGroups))) {
        bool isExpected = false;
        for (const PastValue& day : past) {
            isExpected = day.value.numerator != "0" || (isExpected && !day.isLevel);
        }
        if (isExpected && !present.contains(group)) {
            vanished.insert(group);
        }
    }
    return vanished;
}

Result<std::vector<Reading>> judgeGroups(const Rule& rule, const GroupMeasures& found,
                                         const std::set<std::string>& vanished, const std::string& grouping,
                                         Date date, const Recall& recall) {
    PastByGroup past;
    if (rule.comparesDates()) {
        past = TRY(
            recall(grouping, rule.metric, rule.kind == RuleKind::Anomaly ? 7 * mostForBand : daysForGroups));
    }
    std::vector<Reading> readings;
    for (const auto& [group, measure] : found) {
        Reading& reading = readings.emplace_back(judge(rule, measure, past[group], date, false));
        reading.group = group;
        // One group without values must not make a gate of a rule that only warns.
        if (reading.verdict == Verdict::NoData && !group.empty() && rule.ifBroken() == Verdict::Warn) {
            reading.verdict = Verdict::Warn;
        }
    }
    const Measure nothing{0, rule.statistic ? std::optional(Fraction::of(0)) : std::nullopt};
    for (auto group = vanished.begin(); group != vanished.end() && rule.judgesAbsence(); ++group) {
        readings.emplace_back(judge(rule, nothing, past[*group], date, true)).group = *group;
    }
    return readings;
}

// The worst of the groups, with the totals that can be added up.
void summarise(const Rule& rule, std::span<const Reading> readings, RuleResult& result) {
    constexpr std::size_t mostListed = 100;
    constexpr std::size_t mostNamed = 3;
    Reading& whole = result.reading;
    std::int64_t rows = 0;
    std::int64_t bad = 0;
    std::vector<const Reading*> troubled;
    whole.verdict = readings.empty() ? Verdict::NoData : Verdict::Learning;
    for (const Reading& reading : readings) {
        rows += reading.rows.value_or(0);
        bad += rule.countsBadRows() && reading.value ? parseNumber(reading.value->numerator).value() : 0;
        whole.verdict = reading.verdict == Verdict::Pass ? Verdict::Pass : whole.verdict;
        if (reading.verdict >= Verdict::Warn) {
            troubled.push_back(&reading);
        }
    }
    whole.rows = rows;
    if (rule.statistic == Statistic::RowCount) {
        whole.value = Fraction::of(rows);
    } else if (rule.countsBadRows() && rows > 0) {
        whole.value = Fraction::of(bad, rows);
    }
    if (troubled.empty()) {
        const auto learning = std::ranges::count(readings, Verdict::Learning, &Reading::verdict);
        whole.message = readings.empty()
                            ? "no rows"
                            : counted(std::ssize(readings), "group") +
                                  (learning > 0 ? fmt::format(", {} still learning", grouped(learning)) : "");
        return;
    }
    std::ranges::stable_sort(troubled, std::greater(), &Reading::verdict);
    whole.verdict = troubled.front()->verdict;
    whole.message =
        fmt::format("{} of {}", grouped(std::ssize(troubled)), counted(std::ssize(readings), "group"));
    for (const Reading* reading : std::span(troubled).first(std::min(troubled.size(), mostListed))) {
        if (result.groups.size() < mostNamed) {
            whole.message +=
                fmt::format(" [{}: {}]", printable(shortened(reading->group, 120)), reading->message);
        }
        result.groups.push_back(*reading);
    }
}

// A failure makes all of its group's values suspect, and a warning only its own metric's.
void markGood(std::vector<Reading>& readings, const std::set<std::string>& vanished,
              const std::set<std::string>& wholeRules, bool allowsEmpty) {
    std::set<std::string> failed;
    std::set<std::pair<std::string, std::string>> warned;
    bool hasAllFailed = false;
    for (const Reading& reading : readings) {
        const bool blocks =
            reading.verdict == Verdict::Fail || (reading.verdict == Verdict::NoData && !allowsEmpty);
        hasAllFailed |= blocks && wholeRules.contains(reading.name);
        if (blocks || (reading.verdict == Verdict::Warn && vanished.contains(reading.group))) {
            failed.insert(reading.group);
        } else if (reading.verdict == Verdict::Warn) {
            warned.emplace(reading.group, reading.metric);
        }
    }
    for (Reading& reading : readings) {
        reading.isGood = reading.value && reading.verdict != Verdict::NoData && !hasAllFailed &&
                         !failed.contains(reading.group) && !warned.contains({reading.group, reading.metric});
    }
}

void addRowCounts(const Measures& measures, const std::set<std::string>& vanished,
                  std::vector<Reading>& readings) {
    const auto add = [&](const std::string& group, std::int64_t rows, Verdict verdict) {
        readings.push_back({.metric = rowCountMetric,
                            .group = group,
                            .verdict = verdict,
                            .rows = rows,
                            .value = Fraction::of(rows)});
    };
    for (const auto& [group, measure] : *measures.byMetric.at(rowCountMetric)) {
        add(group, measure.rows, measure.rows > 0 ? Verdict::Pass : Verdict::NoData);
    }
    for (const std::string& group : vanished) {
        add(group, 0, Verdict::Pass);
    }
}

} // namespace

Result<Judgement> judgeCheck(std::span<const Rule> rules, const Measures& measures, Date date,
                             bool allowsEmpty, const Recall& recall) {
    Judgement judgement{{}, {{}, measures.grouping, Verdict::Pass}};
    judgement.hasRows = std::ranges::any_of(*measures.byMetric.at(rowCountMetric),
                                            [](auto& entry) { return entry.second.rows > 0; });
    std::vector<Reading>& all = judgement.day.readings;
    const auto vanished = TRY(vanishedGroups(measures, recall));
    std::set<std::string> wholeRules;
    for (const Rule& rule : rules) {
        RuleResult& result = judgement.results.emplace_back(
            RuleResult{std::string(nameOf(rule.kind)), join(rule.columns, ", "), {rule.name, rule.metric}});
        if (const auto& found = measures.byMetric.at(rule.metric); !found) {
            result.reading.message = found.error().message;
        } else if (measures.grouping.empty() || rule.ignoresGroups()) {
            result.reading = TRY(judgeGroups(rule, *found, {}, measures.grouping, date, recall)).at(0);
            wholeRules.insert(rule.name);
        } else {
            auto readings = TRY(judgeGroups(rule, *found, vanished, measures.grouping, date, recall));
            summarise(rule, readings, result);
            for (Reading& reading : readings) {
                // There may be many, and their numbers say it all.
                reading.message = reading.verdict >= Verdict::Warn ? reading.message : "";
                all.push_back(std::move(reading));
            }
        }
        if (rule.countsBadRows() && result.reading.rows) {
            result.bad = result.reading.value ? parseNumber(result.reading.value->numerator) : 0;
        }
        all.push_back(result.reading);
        judgement.day.verdict = std::max(judgement.day.verdict, result.reading.verdict);
    }
    if (!std::ranges::contains(rules, rowCountMetric, &Rule::metric)) {
        addRowCounts(measures, vanished, all);
    }
    judgement.day.verdict =
        std::max(judgement.day.verdict, judgement.hasRows ? Verdict::Pass : Verdict::NoData);
    markGood(all, vanished, wholeRules, allowsEmpty);
    return judgement;
}

} // namespace penstock
