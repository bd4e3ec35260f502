#pragma once

#include "plugins/counters/queries/answer_text.h"
#include "plugins/counters/queries/question.h"

namespace penstock::counters {

/// Figures of any tailers, added up by the names of their metrics.
class NamedFigures {
public:
    /// Only those that the question admits. A series that is newer than `series` is past `complete_to`, and
    /// left out.
    void add(const Figures& figures, const SeriesList& series, const Question& question, int sign = 1);

    const std::map<std::string, Amount>& counts() const { return m_counts; }
    /// Puts `totals`, `sums` if the counter has any, and `by` if it was asked for.
    void putInto(ObjectText& answer, const CounterSettings& settings, bool hasBy) const;

private:
    void add(const Series& series, Amount amount);

    std::map<std::string, Amount> m_counts;
    std::map<std::string, std::map<std::string, Amount>> m_sums; ///< By field, then metric.
    std::map<std::string, std::unique_ptr<NamedFigures>, std::less<>> m_byValue;
};

} // namespace penstock::counters
