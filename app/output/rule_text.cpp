#include "app/output/rule_text.h"

#include "app/output/console.h"
#include "app/output/text_table.h"
#include "core/model/run_json.h"
#include "core/model/text.h"

namespace penstock {

std::string ruleTable(const Json& task) {
    const auto rules = reportFromJson(task).rules;
    TextTable table({"RULE", "VERDICT", "FOUND"});
    for (const RuleResult& rule : rules) {
        const std::string& message = rule.reading.message;
        table.add({rule.reading.name, std::string(nameOf(rule.reading.verdict)),
                   rule.groups.empty() ? message : message.substr(0, message.find(" ["))});
        for (const Reading& group : rule.groups) {
            table.add({"  " + shortened(group.group, 60), std::string(nameOf(group.verdict)), group.message});
        }
    }
    return rules.empty() ? "" : table.take();
}

std::string badRowsText(const Json& task) {
    std::string text;
    for (const RuleResult& rule : reportFromJson(task).rules) {
        if (rule.badRowsSql.empty() && rule.sample.rows.empty()) {
            continue;
        }
        TextTable table(rule.sample.columns);
        for (const auto& row : rule.sample.rows) {
            std::vector<std::string> cells;
            std::ranges::transform(row, std::back_inserter(cells),
                                   [](auto& value) { return shortened(value.value_or("NULL"), 40); });
            table.add(std::move(cells));
        }
        text += fmt::format(
            "\n{}: {}{}\n{}", printable(rule.reading.name), counted(rule.bad.value_or(0), "bad row"),
            rule.badRowsSql.empty() ? "" : ", found by\n  " + printableLines(rule.badRowsSql, "  "),
            rule.sample.rows.empty() ? "" : table.take());
    }
    return text.empty() ? text : text + "\n";
}

} // namespace penstock
