#include "plugins/counters/store/top_list.h"

#include "core/data/stored_row.h"
#include "core/model/text.h"

#include <algorithm>

namespace penstock::counters {
namespace {

constexpr std::string_view column = "v1";

} // namespace

void sortRanks(std::vector<Rank>& ranks) {
    std::ranges::sort(ranks, [](const Rank& a, const Rank& b) { return b.isBehind(a.count, a.key); });
}

std::string topListKey(const Subject& scope, std::string_view part, SeriesId metric) {
    return fmt::format("{} t{}", scope.rowKey(part), metric);
}

// The bar's count, the bar's key and then the keys, each as LENGTH:TEXT.
Result<TopList> parseTopList(const StoredRow& row) {
    if (!row) {
        return TopList();
    }
    const Cells cells = cellsOf(*row).value_or(Cells());
    if (cells.size() != 1 || cells.front().column != column || !cells.front().text) {
        return damagedRow();
    }
    std::vector<std::string> texts;
    for (std::string_view rest = *cells.front().text; !rest.empty();) {
        const auto colon = rest.find(':');
        const auto length = parseNumber<std::size_t>(rest.substr(0, colon));
        if (colon == std::string_view::npos || !length || *length >= rest.size() - colon) {
            return damagedRow();
        }
        texts.emplace_back(rest.substr(colon + 1, *length));
        rest.remove_prefix(colon + 1 + *length);
    }
    const auto count = texts.size() >= 2 ? parseNumber(texts[0]) : std::nullopt;
    if (!count) {
        return damagedRow();
    }
    Rank bar{*count, texts[1]};
    texts.erase(texts.begin(), texts.begin() + 2);
    return TopList{std::move(bar), std::move(texts)};
}

std::string toRow(const TopList& list) {
    std::string row = rowOf(std::array{Cell{std::string(column), ""}});
    addToRow(row, std::to_string(list.bar.count));
    addToRow(row, list.bar.key);
    for (const std::string& key : list.keys) {
        addToRow(row, key);
    }
    return row;
}

void addToRow(std::string& row, std::string_view key) {
    thread_local TextBuffer quoted;
    quoted.clear();
    quoted.appendJsonString(key);
    // In place of the closing quote and brace.
    row.resize(row.size() - 2);
    row.append(std::to_string(key.size())).append(":").append(quoted.view().substr(1)).append("}");
}

Result<std::vector<std::int64_t>> readCounts(CounterStore& store, const Checkpoint& checkpoint,
                                             SeriesId metric, std::span<const std::string> keys) {
    std::vector<std::string> rowKeys;
    for (const std::string& key : keys) {
        rowKeys.push_back(Subject{Subject::Kind::Key, key}.rowKey(checkpoint.part));
    }
    std::vector<std::int64_t> counts;
    for (const StoredRow& row : TRY(store.get(Family::Total, std::move(rowKeys)))) {
        counts.push_back(countIn(TRY(parseHead(row)).totals, checkpoint.series, metric));
    }
    return counts;
}

} // namespace penstock::counters
