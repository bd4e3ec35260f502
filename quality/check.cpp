#include "quality/check.h"

#include "core/model/log.h"
#include "quality/measuring/survey.h"
#include "quality/reconciling/counter_copy.h"

namespace penstock {
namespace {

Result<Judgement> examine(std::span<const Rule> rules, const Setting& check, const CheckSubject& subject,
                          const std::string& where, Host& host, const CheckContext& context) {
    StagedTable* staged = subject.staged;
    const auto readsTables = [](const Rule& rule) {
        return rule.kind == RuleKind::Sql || rule.kind == RuleKind::Reference;
    };
    // Or else SQL that names the table would judge the old rows.
    if (staged != nullptr && (!where.empty() || std::ranges::any_of(rules, readsTables))) {
        TRY(staged->showInSession());
    }
    const auto rows = TRY(CheckedRows::open(
        subject.engine,
        staged != nullptr ? staged->relation() : subject.engine.dialect().quoteTable(subject.table), where));
    std::vector<TypedColumn> groupBy;
    for (const std::string& name : check["group_by"].texts()) {
        groupBy.push_back(TRY(rows.column(name).within("group_by")));
    }
    const Survey survey(rules, rows, host, context.clock, std::move(groupBy));
    const Measures measures = TRY(survey.measure());
    Judgement judgement = TRY(
        judgeCheck(rules, measures, host.run().date, check["allow_empty"].boolean() == true, context.recall));
    for (std::size_t i = 0; i < rules.size(); ++i) {
        if (RuleResult& result = judgement.results[i]; isBroken(result.reading.verdict)) {
            survey.addEvidence(rules[i], result, staged != nullptr ? staged->recipe() : "",
                               check["samples"].integer().value_or(context.sampleRows));
        }
    }
    return judgement;
}

// For a check without a table. The archives' events stand for its rows.
Result<Judgement> examineCounters(std::span<const Rule> rules, const Setting& check, Host& host,
                                  const CheckContext& context) {
    std::map<std::string, CounterComparison> found;
    Measures measures;
    std::int64_t events = 0;
    for (const Rule& rule : rules) {
        if (!found.contains(rule.metric)) {
            const auto& comparison =
                found.emplace(rule.metric, TRY(CounterComparison::make(rule, host))).first->second;
            const Measure measure = comparison.measure();
            measures.byMetric.emplace(rule.metric, GroupMeasures{{"", measure}});
            // Counts without an archive are a failure, and not a lack of data.
            events += comparison.events() > 0 ? comparison.events() : measure.rows;
        }
    }
    measures.byMetric.emplace(rowCountMetric, GroupMeasures{{"", {events, Fraction::of(events)}}});
    Judgement judgement = TRY(
        judgeCheck(rules, measures, host.run().date, check["allow_empty"].boolean() == true, context.recall));
    for (std::size_t i = 0; i < rules.size(); ++i) {
        if (RuleResult& result = judgement.results[i]; isBroken(result.reading.verdict)) {
            result.sample =
                found.at(rules[i].metric).sample(check["samples"].integer().value_or(context.sampleRows));
        }
    }
    return judgement;
}

// Puts a result for each rule, and the day's history, in the report. Gives whether there were rows.
Result<bool> record(std::span<const Rule> rules, Result<Judgement> judgement, const std::string& table,
                    TaskReport& report) {
    if (!judgement) {
        const Error& error = judgement.error();
        for (const Rule& rule : rules) {
            report.rules.push_back({std::string(nameOf(rule.kind)),
                                    join(rule.columns, ", "),
                                    {.name = rule.name, .metric = rule.metric, .message = error.message}});
        }
        if (error.kind != Error::Kind::Cancelled) {
            report.measured = {table};
        }
        return Failure(error);
    }
    report.rules = std::move(judgement->results);
    report.measured = std::move(judgement->day);
    report.measured->table = table;
    return judgement->hasRows;
}

Result<void> decide(const std::string& subject, bool hasRows, bool allowsEmpty, TaskReport& report) {
    std::map<Verdict, std::vector<std::string>> found;
    for (const RuleResult& result : report.rules) {
        const Reading& reading = result.reading;
        const std::string& line =
            found[reading.verdict].emplace_back(printable(reading.name) + ": " + reading.message);
        log::info("{}: {}: {}", nameOf(reading.verdict), subject, line);
    }
    if (!hasRows && !allowsEmpty) {
        return fitForAlerts(
            refuse("{} has no rows (no_data); `allow_empty: true` lets an empty table pass", subject));
    }
    auto blocking = found[Verdict::Fail];
    for (const std::string& line : allowsEmpty ? std::vector<std::string>() : found[Verdict::NoData]) {
        blocking.push_back(line + " (no_data)");
    }
    const auto kind = blocking.empty() ? Error::Kind::Failed : Error::Kind::Refused;
    auto redacted = blocking;
    for (const RuleResult& result : report.rules) {
        if (result.reading.verdict == Verdict::Error) {
            redacted.push_back(printable(result.reading.name) + ": could not be measured; the log says why");
        }
    }
    std::ranges::copy(found[Verdict::Error], std::back_inserter(blocking));
    if (!blocking.empty()) {
        const std::string start = subject + " did not pass: ";
        return Failure({kind, start + join(blocking, "; "), start + join(redacted, "; ")});
    }

    if (const auto& warnings = found[Verdict::Warn]; !warnings.empty()) {
        report.message = fmt::format("{} passed with {}: {}", subject,
                                     counted(std::ssize(warnings), "warning"), join(warnings, "; "));
    } else if (!hasRows) {
        report.message = subject + " has no rows, which is allowed";
    } else {
        const auto learning = found[Verdict::Learning].size();
        report.message = fmt::format("{} passed {}{}", subject, counted(std::ssize(report.rules), "rule"),
                                     learning > 0 ? fmt::format(" ({} still learning)", learning) : "");
    }
    return {};
}

Result<void> checkCounters(const Setting& check, Host& host, const CheckContext& context,
                           TaskReport& report) {
    const auto rules = TRY(Rule::allOf(check["rules"]));
    std::set<std::string> archives;
    for (const Rule& rule : rules) {
        archives.insert("events." + rule.counter());
    }
    const std::string table = join(std::vector(std::from_range, archives), ", ");
    const std::string subject = fmt::format("{} for {}", table, formatDate(host.run().date));
    const bool hasEvents = TRY(record(rules, examineCounters(rules, check, host, context), table, report)
                                   .within(subject + " could not be checked"));
    return decide(subject, hasEvents, check["allow_empty"].boolean() == true, report);
}

} // namespace

Result<void> runCheck(const Setting& check, const CheckSubject& subject, Host& host,
                      const CheckContext& context, TaskReport& report) {
    auto rules = TRY(Rule::allOf(check["rules"]));
    for (Rule& rule : rules) {
        // Or else the other table's rows of other dates would all be extra.
        if (rule.kind == RuleKind::Reconcile && !rule.settings["where"]) {
            rule.settings.set("where", check["where"]);
        }
    }
    const std::string where = TRY(host.renderSql(trimmed(check["where"].text), subject.engine.dialect()));
    auto judgement = examine(rules, check, subject, where, host, context);
    if (judgement) {
        // Values from files that changed under the scan are of no version at all.
        TRY(subject.engine.versionsRead());
    }
    const bool hasRows = TRY(record(rules, std::move(judgement), subject.table.text(), report)
                                 .within(subject.name + " could not be checked"));
    return decide(where.empty() ? subject.name : fmt::format("{} where {}", subject.name, printable(where)),
                  hasRows, check["allow_empty"].boolean() == true, report);
}

Result<void> CheckTask::run(const Setting& settings, Host& host, TaskReport& report) {
    if (!settings["table"]) {
        return checkCounters(settings, host, m_context, report);
    }
    SqlEngine& engine = *TRY(host.sqlEngine(settings["connection"].text));
    const TableName table = TRY(host.renderTable(settings["table"].text));
    host.progress("checking " + table.text());
    // Taken before the check's own SQL can open other tables. If this fails, so does the check, with its
    // rules.
    std::ignore = engine.typedColumns(engine.dialect().quoteTable(table));
    auto checked = engine.versionsRead();
    // Kept even if the rules fail, so that an operator who overrides the gate lets through this version only.
    report.checked = checked.value_or(std::vector<TableVersion>());
    TRY(runCheck(settings, {engine, table, table.text()}, host, m_context, report));
    TRY(std::move(checked));
    return {};
}

} // namespace penstock
