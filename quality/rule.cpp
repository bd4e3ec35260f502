#include "quality/rule.h"

#include "core/io/fingerprint.h"
#include "core/model/enum_names.h"
#include "core/model/text.h"

#include <map>

namespace penstock {
namespace {

std::string shortFingerprint(std::vector<std::string> texts) {
    std::ranges::sort(texts);
    return "#" + fingerprint(join(texts, "\n")).substr(0, 8);
}

std::string metricOf(const Rule& rule) {
    const Setting& settings = rule.settings;
    std::vector<std::string> terms = rule.columns;
    switch (rule.kind) {
    case RuleKind::Range:
        terms.push_back(settings["min"].text + ".." + settings["max"].text);
        break;
    case RuleKind::Values:
        terms.push_back(shortFingerprint(settings["in"].texts()));
        break;
    case RuleKind::Pattern:
        terms.push_back(shortFingerprint({settings["regex"].text}));
        break;
    case RuleKind::Reference:
        terms.push_back(settings["table"].text);
        std::ranges::copy(settings["to"].texts(), std::back_inserter(terms));
        break;
    case RuleKind::Schema: {
        std::vector<std::string> columns{settings["exact"].text};
        for (const Setting& column : settings["columns"].children) {
            columns.push_back(column.key + " " + column.text);
        }
        terms.push_back(shortFingerprint(std::move(columns)));
        break;
    }
    case RuleKind::Sql:
        terms.push_back(shortFingerprint({settings["query"].text}));
        break;
    case RuleKind::Reconcile:
        if (!rule.counter().empty()) {
            terms.push_back("counter " + rule.counter());
            break;
        }
        terms.push_back(settings["served"].textOr(settings["table"].text));
        terms.push_back(
            shortFingerprint({"in " + settings["connection"].text, "where " + settings["where"].text,
                              "by " + join(settings["key"].texts(), ",")}));
        break;
    default:
        break;
    }
    const auto function = rule.statistic ? nameOf(*rule.statistic) : nameOf(rule.kind);
    return terms.empty() ? std::string(function) : fmt::format("{}({})", function, join(terms, ", "));
}

Result<Rule> ruleOf(const Setting& settings) {
    Rule rule{fromName<RuleKind>(settings.key).value(), settings};
    if (rule.kind != RuleKind::Schema) {
        rule.columns = settings[settings["column"] ? "column" : "columns"].texts();
    }
    rule.statistic = fromName<Statistic>(settings["metric"].textOr(settings.key));
    rule.metric = metricOf(rule);
    const std::string subject =
        rule.comparesDates() ? rule.metric : join(rule.columns, ", ") + rule.counter();
    rule.name = settings["name"].textOr(subject.empty() ? settings.key : settings.key + " of " + subject);
    const bool hasLimitAsMax = rule.kind == RuleKind::NullRate || rule.kind == RuleKind::Change;
    rule.limit = TRY(Limit::parse(settings[hasLimitAsMax ? "max" : "tolerate"].textOr("0"), true));
    return rule;
}

} // namespace

Result<std::vector<Rule>> Rule::allOf(const Setting& rules) {
    std::vector<Rule> all;
    std::map<std::string, int> uses;
    for (const Setting& item : rules.children) {
        Rule& rule = all.emplace_back(TRY(ruleOf(item.children.at(0))));
        for (const std::string first = rule.name; ++uses[rule.name] > 1;) {
            rule.name = fmt::format("{} #{}", first, rule.name == first ? uses[first] : ++uses[first]);
        }
    }
    return all;
}

bool Rule::countsBadRows() const {
    return kind != RuleKind::RowCount && kind != RuleKind::Freshness && kind != RuleKind::Schema &&
           !comparesDates();
}

bool Rule::judgesAbsence() const {
    return kind == RuleKind::Freshness || statistic == Statistic::RowCount || statistic == Statistic::Sum ||
           statistic == Statistic::Distinct;
}

} // namespace penstock
