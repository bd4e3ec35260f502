#pragma once

#include "core/model/limit.h"
#include "core/model/setting.h"
#include "core/model/task_report.h"

#include <variant>

namespace penstock {

struct RowCountRule {
    std::optional<std::int64_t> min;
    std::optional<std::int64_t> max;
};

struct NullRateRule {
    Limit max;
};

/// One item of a check's `rules`.
struct Rule {
    std::string name;
    std::string column; ///< Empty for a rule about the whole table.
    bool onlyWarns = false;
    std::variant<RowCountRule, NullRateRule> test;

    /// `item` has passed the schema.
    static Result<Rule> from(const Setting& item);

    /// The SQL aggregate that counts its bad rows, if it counts any, given its column's quoted name.
    std::optional<std::string> badRowsSql(std::string_view quotedColumn) const;
    /// Compares exact counts: no share is rounded first. No rows at all is `no_data`, whatever the limits.
    RuleResult judge(std::int64_t rows, std::optional<std::int64_t> bad) const;
    /// The result when it could not be measured.
    RuleResult unmeasured(std::string reason) const;
};

} // namespace penstock
