#include "core/project/reading/rule_formats.h"

#include "core/model/text.h"

#include <algorithm>
#include <re2/re2.h>

namespace penstock {

Result<void> checkBounds(const Setting& rule) {
    const std::string& min = rule["min"].text;
    const std::string& max = rule["max"].text;
    if (!rule["min"] && !rule["max"]) {
        return invalid("needs `min`, `max` or both");
    }
    if ((isDecimalNumber(min) && isDecimalNumber(max) &&
         parseNumber<double>(min) > parseNumber<double>(max)) ||
        (parseDate(min) && parseDate(max) && min > max)) {
        return invalid("`min` is above `max`, so nothing could pass");
    }
    return {};
}

Result<void> checkKeyColumns(const Setting& rule) {
    if (!rule["column"] == !rule["columns"]) {
        return invalid("needs either `column` or `columns`");
    }
    if (const auto count = rule["column"] ? 1 : rule["columns"].texts().size();
        rule["to"] && rule["to"].texts().size() != count) {
        return invalid("`to` must name {}", counted(static_cast<std::int64_t>(count), "column"));
    }
    return {};
}

Result<void> checkOtherCopy(const Setting& rule) {
    if (std::ranges::count_if(std::array{"served", "table", "counters"},
                              [&](const char* key) { return bool(rule[key]); }) != 1) {
        return invalid("needs one of `served`, `table` and `counters`");
    }
    for (const char* key : {"connection", "key", "where"}) {
        if (!rule["table"] && rule[key]) {
            return invalid("`{}` goes with `table`", key);
        }
    }
    if (rule["counters"] && rule["columns"]) {
        return invalid("`columns` does not go with `counters`");
    }
    return rule["table"] && !rule["key"] ? invalid("needs a `key` to match rows by") : Result<void>();
}

Result<void> checkMetric(const Setting& rule) {
    const std::string& metric = rule["metric"].text;
    if ((metric == "row_count") != !rule["column"]) {
        return invalid("the metric {} {} `column`", metric, rule["column"] ? "takes no" : "needs a");
    }
    return {};
}

Result<void> checkPositiveNumber(const Setting& value) {
    return isDecimalNumber(value.text) && parseNumber<double>(value.text) > 0
               ? Result<void>()
               : invalid("must be a number above 0, not {}", excerpt(value.text));
}

Result<void> checkRegex(const Setting& value) {
    const RE2 regex(value.text, RE2::Quiet);
    return regex.ok() ? Result<void>()
                      : invalid("is not a regular expression that RE2 takes: {}", printable(regex.error()));
}

} // namespace penstock
