#pragma once

#include "plugins/counters/model/subject.h"
#include "plugins/counters/store/checkpoint.h"

namespace penstock::counters {

/// A key's place in a ranking. Of two with the same count, the one that sorts first is ahead.
struct Rank {
    std::int64_t count = 0;
    std::string key{};

    bool isBehind(std::int64_t otherCount, std::string_view otherKey) const {
        return otherCount != count ? otherCount > count : otherKey < key;
    }
};

/// Best first.
void sortRanks(std::vector<Rank>& ranks);

/// The keys that may be among one tailer's best for a metric, overall or in a domain: all those that are
/// ahead of `bar`. It holds no counts, and so changes only when a key passes the bar.
struct TopList {
    Rank bar{};
    std::vector<std::string> keys{};
};

std::string topListKey(const Subject& scope, std::string_view part, SeriesId metric);
Result<TopList> parseTopList(const StoredRow& row);
std::string toRow(const TopList& list);
/// Adds a key without reading the others, so that it may be there twice.
void addToRow(std::string& row, std::string_view key);

/// The present count of a metric for each key.
Result<std::vector<std::int64_t>> readCounts(CounterStore& store, const Checkpoint& checkpoint,
                                             SeriesId metric, std::span<const std::string> keys);

} // namespace penstock::counters
