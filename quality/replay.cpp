#include "quality/replay.h"

#include <algorithm>
#include <set>

namespace penstock {
namespace {

// Vanished groups are left out, since whether they are missed depends on the rules.
Measures measuresOf(const CheckDay& day, std::span<const Rule> rules) {
    Measures measures{day.grouping};
    std::set<std::string> present;
    for (const Reading& reading : day.readings) {
        if (reading.metric == rowCountMetric && reading.rows > 0 && !reading.group.empty()) {
            present.insert(reading.group);
        }
    }
    std::set<std::string> ungrouped;
    for (const Rule& rule : rules) {
        if (rule.ignoresGroups()) {
            ungrouped.insert(rule.metric);
        }
    }
    measures.byMetric[rowCountMetric] = GroupMeasures();
    for (const Reading& reading : day.readings) {
        if (reading.verdict == Verdict::Error) {
            continue;
        }
        GroupMeasures& groups = *measures.byMetric[reading.metric];
        if (day.grouping.empty() || ungrouped.contains(reading.metric) || present.contains(reading.group)) {
            groups[reading.group] = {reading.rows.value_or(0), reading.value};
        }
    }
    return measures;
}

} // namespace

Result<Judgement> Replay::judge(Date date, const CheckDay& stored, DayMark mark,
                                std::span<const Reading> levels) {
    if (stored.readings.empty()) {
        return Judgement{{}, stored};
    }
    const Measures measures = measuresOf(stored, m_rules);
    std::vector<Rule> rules;
    std::ranges::copy_if(m_rules, std::back_inserter(rules),
                         [&](const Rule& rule) { return measures.byMetric.contains(rule.metric); });
    Remembered& remembered = m_days.emplace_front(Remembered{date, stored.grouping});
    for (const Reading& level : levels) {
        remembered.values[level.metric][level.group] = {date, level.value.value(), true};
    }
    Judgement judgement =
        TRY(judgeCheck(rules, measures, date, m_allowsEmpty, std::bind_front(&Replay::recall, this)));
    if (mark != DayMark::Incident) {
        remembered.isGood = judgement.day.verdict <= Verdict::Learning;
        for (const Reading& reading : judgement.day.readings) {
            if (reading.isGood && judgement.day.isCompared(reading)) {
                remembered.values[reading.metric].try_emplace(reading.group,
                                                              PastValue{date, reading.value.value()});
            }
        }
    }
    return judgement;
}

PastByGroup Replay::recall(const std::string& grouping, const std::string& metric, int goodDays) const {
    PastByGroup past;
    for (auto day = m_days.begin(); day != m_days.end() && goodDays > 0; ++day) {
        if (const auto values = day->values.find(metric);
            values != day->values.end() && day->grouping == grouping) {
            for (const auto& [group, value] : values->second) {
                past[group].push_back(value);
            }
        }
        goodDays -= day->isGood ? 1 : 0;
    }
    for (auto& [group, values] : past) {
        std::ranges::reverse(values);
    }
    return past;
}

} // namespace penstock
