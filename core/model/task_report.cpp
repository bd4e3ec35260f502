#include "core/model/task_report.h"

#include <algorithm>

namespace penstock {

void TaskReport::rewriteTexts(const std::function<void(std::string&)>& rewrite) {
    const auto rewriteReading = [&](Reading& reading) {
        rewrite(reading.group);
        rewrite(reading.message);
    };
    rewrite(message);
    rewrite(redacted);
    for (RuleResult& rule : rules) {
        rewriteReading(rule.reading);
        std::ranges::for_each(rule.groups, rewriteReading);
        rewrite(rule.badRowsSql);
        for (auto& row : rule.sample.rows) {
            for (auto& value : row) {
                if (value) {
                    rewrite(*value);
                }
            }
        }
    }
    if (measured) {
        std::ranges::for_each(measured->readings, rewriteReading);
    }
}

} // namespace penstock
