#include "quality/check.h"

#include "core/model/log.h"
#include "quality/rule.h"

namespace penstock {
namespace {

Result<std::vector<RuleResult>> measure(std::span<const Rule> rules, const CheckedRows& rows,
                                        const std::string& where) {
    const auto columns = TRY(rows.engine.describe(rows.relation));
    // A rule whose column is missing does not keep the others from reporting.
    std::vector<Result<std::optional<std::size_t>>> positions;
    std::vector<std::string> aggregates{"count(*)"};
    for (const Rule& rule : rules) {
        positions.push_back([&]() -> Result<std::optional<std::size_t>> {
            const std::string column =
                rule.column.empty() ? "" : columns[TRY(findColumn(columns, rule.column))].name;
            auto sql = rule.badRowsSql(rows.engine.dialect().quoteName(column));
            if (!sql) {
                return std::nullopt;
            }
            aggregates.push_back(std::move(*sql));
            return aggregates.size() - 1;
        }());
    }
    const std::string sql = fmt::format("SELECT {} FROM {}{}", join(aggregates, ", "), rows.relation,
                                        where.empty() ? "" : " WHERE (" + where + "\n)");
    std::vector<std::int64_t> counts;
    for (const TextRow& row : TRY(readAllRows(*TRY(rows.engine.query(sql))))) {
        for (const auto& text : row) {
            counts.push_back(parseNumber(text.value_or("")).value_or(-1));
        }
    }
    if (counts.size() != aggregates.size() || std::ranges::min(counts) < 0) {
        return fail("the check's query did not give one row of counts");
    }

    std::vector<RuleResult> results;
    for (std::size_t i = 0; i < rules.size(); ++i) {
        const auto& position = positions[i];
        const auto countAt = [&](std::optional<std::size_t> at) {
            return at ? std::optional(counts[*at]) : std::nullopt;
        };
        results.push_back(position ? rules[i].judge(counts[0], countAt(*position))
                                   : rules[i].unmeasured(position.error().message));
    }
    return results;
}

std::string describe(const RuleResult& result) {
    return fmt::format("{}{}{}: {}", result.rule, result.column.empty() ? "" : " of ",
                       printable(result.column), result.message);
}

Result<void> decide(const std::string& subject, bool allowsEmpty, TaskReport& report) {
    std::map<Verdict, std::vector<std::string>> found;
    for (const RuleResult& result : report.rules) {
        found[result.verdict].push_back(describe(result));
        log::info("{}: {}: {}", nameOf(result.verdict), subject, describe(result));
    }
    const bool isEmpty = found.contains(Verdict::NoData);
    if (isEmpty && !allowsEmpty) {
        return refuse("{} has no rows (no_data); `allow_empty: true` lets an empty table pass", subject);
    }
    auto blocking = found[Verdict::Fail];
    std::ranges::copy(found[Verdict::Error], std::back_inserter(blocking));
    if (!blocking.empty()) {
        return fail(found[Verdict::Fail].empty() ? Error::Kind::Failed : Error::Kind::Refused,
                    "{} did not pass: {}", subject, join(blocking, "; "));
    }
    if (isEmpty) {
        report.message = subject + " has no rows, which is allowed";
    } else if (const auto& warnings = found[Verdict::Warn]; !warnings.empty()) {
        report.message = fmt::format("{} passed with {}: {}", subject,
                                     counted(std::ssize(warnings), "warning"), join(warnings, "; "));
    } else {
        report.message = fmt::format("{} passed {}", subject, counted(std::ssize(report.rules), "rule"));
    }
    return {};
}

} // namespace

Result<void> runCheck(const Setting& check, const CheckedRows& rows, const Host& host, TaskReport& report) {
    std::vector<Rule> rules;
    for (const Setting& item : check["rules"].children) {
        rules.push_back(TRY(Rule::from(item)));
    }
    const std::string where = TRY(host.renderSql(check["where"].text, rows.engine.dialect()));
    auto results = measure(rules, rows, where);
    if (!results) {
        for (const Rule& rule : rules) {
            report.rules.push_back(rule.unmeasured(results.error().message));
        }
        return fail(results.error().kind, "{} could not be checked: {}", rows.name, results.error().message);
    }
    report.rules = std::move(*results);
    const std::string subject =
        where.empty() ? rows.name : fmt::format("{} where {}", rows.name, printable(trimmed(where)));
    return decide(subject, check["allow_empty"].boolean().value_or(false), report);
}

Result<void> CheckTask::run(const Setting& settings, Host& host, TaskReport& report) {
    SqlEngine& engine = *TRY(host.sqlEngine(settings["connection"].text));
    const TableName table = TRY(host.renderTable(settings["table"].text));
    const CheckedRows rows{engine, engine.dialect().quoteTable(table), table.text()};
    host.progress("checking " + rows.name);
    // Taken before the check's `where` can open other tables. If this fails, so does the check, with its
    // rules.
    std::ignore = engine.describe(rows.relation);
    auto checked = engine.versionsRead();
    // Kept even if the rules fail, so that an operator who overrides the gate lets through this version only.
    report.checked = checked.value_or(std::vector<TableVersion>());
    TRY(runCheck(settings, rows, host, report));
    TRY(engine.versionsRead());
    TRY(std::move(checked));
    return {};
}

} // namespace penstock
