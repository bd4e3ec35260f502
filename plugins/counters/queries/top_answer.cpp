#include "core/model/text.h"
#include "plugins/counters/queries/answers.h"
#include "plugins/counters/store/top_list.h"

#include <algorithm>
#include <ranges>
#include <set>

namespace penstock::counters {
namespace {

// Where the lists prove nothing, every key is read, unless the store has more rows than this.
constexpr std::size_t mostRowsSwept = 2'000'000;

class Ranking {
public:
    Ranking(Inquiry& inquiry, const std::string& metric) : m_inquiry(inquiry) {
        if (const auto& domain = inquiry.question.domain) {
            m_scope = {Subject::Kind::Domain, *domain};
        }
        for (const Checkpoint& tailer : inquiry.tailers) {
            if (const auto id = tailer.series.findMetric(metric)) {
                m_shares.emplace_back(&tailer, *id);
            }
        }
    }

    const std::vector<Rank>& best() const { return m_best; }

    /// Whether no other key can be ahead of those that it found.
    Result<bool> readLists() {
        std::vector<std::string> keys;
        std::vector<Rank> bars;
        bool areWhole = true;
        for (const auto& [tailer, metric] : m_shares) {
            TopList list = TRY(parseTopList(
                TRY(m_inquiry.store.getOne(Family::Extra, topListKey(m_scope, tailer->part, metric)))));
            keys.append_range(list.keys | std::views::as_rvalue);
            areWhole &= tailer->hasWholeTop;
            if (list.bar.count > 0) {
                bars.push_back(std::move(list.bar));
            }
        }
        TRY(consider(std::move(keys)));
        if (!areWhole || bars.empty() || m_best.size() < m_inquiry.question.limit) {
            return areWhole && bars.empty();
        }
        // A key in no list has at most each tailer's bar, and only then if it sorts after the key there.
        const Rank bar{std::ranges::fold_left(bars | std::views::transform(&Rank::count), 0L, std::plus()),
                       std::ranges::max(bars, {}, &Rank::key).key};
        return bar.isBehind(m_best.back().count, m_best.back().key);
    }

    /// Whether it got through all keys.
    Result<bool> sweep() {
        const std::string scopeKey = m_scope.rowKey("");
        std::size_t rows = 0;
        TRY(m_inquiry.store.visitKeys(
            Family::Total, [&](const std::vector<std::string>& rowKeys) -> Result<bool> {
                std::vector<std::string> keys;
                for (const auto& [rowKey, share] : std::views::cartesian_product(rowKeys, m_shares)) {
                    const auto key = keyIn(rowKey, share.first->part);
                    if (key && (m_scope.kind == Subject::Kind::All || placeIn(rowKey) == placeIn(scopeKey))) {
                        keys.emplace_back(*key);
                    }
                }
                TRY(consider(std::move(keys)));
                return (rows += rowKeys.size()) <= mostRowsSwept;
            }));
        return rows <= mostRowsSwept;
    }

private:
    Result<void> consider(std::vector<std::string> keys) {
        std::ranges::sort(keys);
        keys.erase(std::ranges::unique(keys).begin(), keys.end());
        std::vector<std::int64_t> sums(keys.size());
        for (const auto& [tailer, metric] : m_shares) {
            std::ranges::transform(sums, TRY(readCounts(m_inquiry.store, *tailer, metric, keys)),
                                   sums.begin(), std::plus());
        }
        std::erase_if(m_best, [&](const Rank& rank) { return std::ranges::binary_search(keys, rank.key); });
        for (auto&& [sum, key] : std::views::zip(sums, keys)) {
            if (sum > 0) {
                m_best.emplace_back(sum, std::move(key));
            }
        }
        sortRanks(m_best);
        m_best.resize(std::min(m_best.size(), m_inquiry.question.limit));
        return {};
    }

    Inquiry& m_inquiry;
    Subject m_scope;
    std::vector<std::pair<const Checkpoint*, SeriesId>> m_shares;
    std::vector<Rank> m_best;
};

} // namespace

Result<std::string> answerTop(Inquiry& inquiry) {
    const CounterSettings& settings = inquiry.settings();
    if (!settings.keepsTop) {
        return invalid("{} has `top: false`", settings.name);
    }
    if (!inquiry.question.metric && !settings.metric.empty()) {
        return invalid("say which metric to rank by");
    }
    const std::string metric = inquiry.question.metric.value_or("events");
    Ranking ranking(inquiry, metric);
    const bool isExact = TRY(ranking.readLists()) || TRY(ranking.sweep());
    std::vector<std::string> texts;
    for (const auto& [count, key] : ranking.best()) {
        texts.push_back(ObjectText().put("key", stringText(key)).put("count", std::to_string(count)).text());
    }
    ObjectText answer = inquiry.beginAnswer();
    answer.put("metric", stringText(metric))
        .put("top", "[" + join(texts, ",") + "]")
        .put("exact", isExact ? "true" : "false");
    if (std::ranges::none_of(inquiry.tailers, [&](const Checkpoint& tailer) {
            return tailer.series.findMetric(metric).has_value();
        })) {
        inquiry.remark = "no event has had this metric";
    }
    return inquiry.endAnswer(answer);
}

} // namespace penstock::counters
