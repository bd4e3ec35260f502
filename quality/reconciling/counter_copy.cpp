#include "quality/reconciling/counter_copy.h"

#include "core/model/text.h"
#include "quality/reconciling/differences.h"

#include <ranges>

namespace penstock {

Result<CounterComparison> CounterComparison::make(const Rule& rule, Host& host) {
    host.progress("recounting " + rule.counter());
    return CounterComparison(TRY(TRY(host.counter(rule.counter()))->reconcile(host.run().date, host.stop())));
}

Measure CounterComparison::measure() const {
    Differences differences;
    differences.add(Difference::Missing, m_found.missing);
    differences.add(Difference::Extra, m_found.extra);
    differences.add(Difference::Different, m_found.different);
    const std::int64_t keys = std::max(m_found.keys + m_found.extra, differences.total());
    return {keys, keys > 0 ? std::optional(Fraction::of(differences.total(), keys)) : std::nullopt,
            differences.summary()};
}

Sample CounterComparison::sample(std::int64_t most) const {
    constexpr std::size_t longestValue = 200;
    Sample sample{{"key", "figure", "archived", "counted"}, {}};
    for (const auto& [key, figure, archived, counted] : m_found.examples | std::views::take(most)) {
        auto& row = sample.rows.emplace_back();
        for (const std::string& value : {key, figure, archived, counted}) {
            row.emplace_back(shortened(validUtf8(value), longestValue));
        }
    }
    return sample;
}

} // namespace penstock
