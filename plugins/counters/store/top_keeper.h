#pragma once

#include "plugins/counters/store/top_list.h"

#include <unordered_map>

namespace penstock::counters {

/// Keeps one tailer's top lists in step with its heads. Discard it after a failure.
class TopKeeper {
public:
    /// A key's totals have grown by `growth` to `totals`. Its text must last until `write`.
    void note(std::string_view key, const Figures& totals, const Figures& growth, const SeriesList& series);
    /// Call it once the heads of those keys are written.
    Result<void> write(CounterStore& store, const Checkpoint& checkpoint);

private:
    struct Rise {
        std::string_view key;
        std::int64_t before;
        std::int64_t after;
    };
    struct Outline {
        Rank bar;
        std::size_t size;
    };
    /// A domain, or none for all keys, and a metric.
    using Scope = std::pair<std::string, SeriesId>;

    Result<void> admit(TopList& list, const Scope& scope, std::span<const Rise> passed, CounterStore& store,
                       const Checkpoint& checkpoint) const;

    std::map<std::string, std::map<SeriesId, std::vector<Rise>>> m_rises;
    /// By the keys of their rows, most of which then need not be read, or not be parsed.
    std::unordered_map<std::string, Outline> m_outlines;
};

} // namespace penstock::counters
