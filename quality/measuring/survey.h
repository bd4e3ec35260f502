#pragma once

#include "quality/measuring/gauge.h"

namespace penstock {

/// Measures a check's rules over its rows, and then finds the rows that broke them.
class Survey {
public:
    /// The arguments must outlive it.
    Survey(std::span<const Rule> rules, const CheckedRows& rows, Host& host, const CheckClock& clock,
           std::vector<TypedColumn> groupBy);

    /// Takes all the aggregates in one scan. A rule that cannot be measured gets its own error, and does not
    /// keep the others from theirs. Fails only if the rows cannot even be counted.
    Result<Measures> measure() const;

    /// Gives a broken rule's result the SQL that finds its bad rows, and up to `sampleRows` of them.
    /// `lastingRelation`, if given, stands in that SQL for a relation that only this session can read.
    void addEvidence(const Rule& rule, RuleResult& result, const std::string& lastingRelation,
                     std::int64_t sampleRows) const;

private:
    /// Fails if the scan does. `metrics` have gauges.
    Result<void> scan(std::span<const std::string> metrics, Measures& measures) const;

    const CheckedRows& m_rows;
    std::vector<TypedColumn> m_groupBy;
    std::map<std::string, Result<Gauge>> m_gauges; ///< By metric.
    std::set<std::string> m_ungrouped;
};

} // namespace penstock
