#pragma once

#include "plugins/api/task.h"
#include "quality/measures.h"
#include "quality/rule.h"

namespace penstock {

/// `reconcile: {counters: NAME}`: the run's date in the counter's archive, against its store. Keys stand
/// where other rules have rows.
class CounterComparison {
public:
    static Result<CounterComparison> make(const Rule& rule, Host& host);

    /// Those in the archive.
    std::int64_t events() const { return m_found.events; }
    Measure measure() const;
    Sample sample(std::int64_t most) const;

private:
    explicit CounterComparison(Counter::Comparison found) : m_found(std::move(found)) {}

    Counter::Comparison m_found;
};

} // namespace penstock
