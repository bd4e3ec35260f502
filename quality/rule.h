#pragma once

#include "core/model/limit.h"
#include "core/model/setting.h"

namespace penstock {

enum class RuleKind {
    RowCount,
    NullRate,
    Unique,
    Range,
    Values,
    Pattern,
    Freshness,
    Reference,
    Schema,
    Sql,
    Reconcile,
    Change,
    Anomaly
};
constexpr auto namesOf(RuleKind /*tag*/) {
    return std::to_array<std::string_view>({"row_count", "null_rate", "unique", "range", "values", "pattern",
                                            "freshness", "reference", "schema", "sql", "reconcile", "change",
                                            "anomaly"});
}

/// The metrics that can be followed from date to date.
enum class Statistic { RowCount, NullRate, Sum, Avg, Min, Max, Distinct };
constexpr auto namesOf(Statistic /*tag*/) {
    return std::to_array<std::string_view>(
        {"row_count", "null_rate", "sum", "avg", "min", "max", "distinct"});
}

/// Every check measures and remembers this one.
inline constexpr std::string rowCountMetric = "row_count";

/// One item of a check's `rules`.
struct Rule {
    RuleKind kind = RuleKind::RowCount;
    Setting settings;
    std::vector<std::string> columns{};
    std::optional<Statistic> statistic{}; ///< What it measures, if that is one of these.
    std::string name{};                   ///< Unique in its check.
    /// Equal for rules that measure the same thing, whatever their limits. History is kept under it.
    std::string metric{};
    Limit limit{}; ///< Its `tolerate`, or the `max` of a `null_rate` or `change`.

    /// `rules` have passed the schema.
    static Result<std::vector<Rule>> allOf(const Setting& rules);

    Verdict ifBroken() const { return settings["severity"].text == "warn" ? Verdict::Warn : Verdict::Fail; }
    /// The counter that it reconciles, if it does.
    const std::string& counter() const { return settings["counters"].text; }
    bool comparesDates() const { return kind == RuleKind::Change || kind == RuleKind::Anomaly; }
    /// Whether its value is the share of bad rows.
    bool countsBadRows() const;
    /// Whether it is judged over all the rows even in a check with `group_by`.
    bool ignoresGroups() const {
        return kind == RuleKind::Unique || kind == RuleKind::Schema || kind == RuleKind::Sql ||
               kind == RuleKind::Reconcile;
    }
    /// Whether having no rows says something about it: a sum is then 0, and a NULL rate is nothing.
    bool judgesAbsence() const;
};

} // namespace penstock
