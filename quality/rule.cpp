#include "quality/rule.h"

namespace penstock {
namespace {

struct Finding {
    bool holds;
    std::string message;
};

Finding measure(const RowCountRule& rule, std::int64_t rows, std::int64_t /*bad*/) {
    if (rule.min && rows < *rule.min) {
        return {false, fmt::format("{}, below the min of {}", counted(rows, "row"), *rule.min)};
    }
    if (rule.max && rows > *rule.max) {
        return {false, fmt::format("{}, above the max of {}", counted(rows, "row"), *rule.max)};
    }
    return {true, counted(rows, "row")};
}

Finding measure(const NullRateRule& rule, std::int64_t rows, std::int64_t bad) {
    const bool holds = !rule.max.isExceededBy(bad, rows);
    return {holds, fmt::format("{} NULL ({} of {}), {} the max of {}", formatShare(bad, rows), grouped(bad),
                               counted(rows, "row"), holds ? "within" : "above", rule.max.text())};
}

} // namespace

Result<Rule> Rule::from(const Setting& item) {
    const Setting& settings = item.children.at(0);
    Rule rule{settings.key, settings["column"].text, settings["severity"].text == "warn",
              RowCountRule{settings["min"].integer(), settings["max"].integer()}};
    if (rule.name == "null_rate") {
        rule.test = NullRateRule{TRY(Limit::parse(settings["max"].text))};
    }
    return rule;
}

std::optional<std::string> Rule::badRowsSql(std::string_view quotedColumn) const {
    if (std::holds_alternative<NullRateRule>(test)) {
        return fmt::format("count(*) - count({})", quotedColumn);
    }
    return std::nullopt;
}

RuleResult Rule::judge(std::int64_t rows, std::optional<std::int64_t> bad) const {
    if (rows == 0) {
        return {name, column, Verdict::NoData, rows, bad, "no rows"};
    }
    auto [holds, message] =
        std::visit([&](const auto& rule) { return measure(rule, rows, bad.value_or(0)); }, test);
    const Verdict broken = onlyWarns ? Verdict::Warn : Verdict::Fail;
    return {name, column, holds ? Verdict::Pass : broken, rows, bad, std::move(message)};
}

RuleResult Rule::unmeasured(std::string reason) const {
    return {.rule = name, .column = column, .verdict = Verdict::Error, .message = std::move(reason)};
}

} // namespace penstock
