#include "plugins/counters/events/event_batch.h"

#include <boost/unordered/unordered_flat_map.hpp>
#include <xxhash.h>

#include <algorithm>
#include <memory_resource>
#include <numeric>
#include <ranges>

namespace penstock::counters {
namespace {

constexpr std::size_t bytesPerKey = 160;

struct KeyHash {
    using is_avalanching = void; // NOLINT(readability-identifier-naming)
    std::size_t operator()(std::string_view key) const { return XXH3_64bits(key.data(), key.size()); }
};

/// The sum of several subjects.
class RollUp {
public:
    bool isEmpty() const { return m_tallies.empty(); }

    void add(std::span<const Tally> tallies) {
        for (const Tally& tally : tallies) {
            m_tallies.try_emplace(tally.start, tally.start, tally.windows).first->second.add(tally);
        }
    }

    std::vector<Tally> take() {
        return std::exchange(m_tallies, {}) | std::views::values | std::views::as_rvalue |
               std::ranges::to<std::vector>();
    }

private:
    std::map<Minute, Tally> m_tallies;
};

} // namespace

struct EventBatch::Keys {
    std::pmr::monotonic_buffer_resource arena;
    boost::unordered_flat_map<std::string_view, std::uint32_t, KeyHash> numbers;
    std::vector<std::string_view> texts;
};

class EventBatch::Tallier {
public:
    Tallier(const EventBatch& batch, const SeriesList& series) : m_batch(batch), m_sums(series.size()) {
        for (std::size_t id = 0; id < series.size(); ++id) {
            m_sums[id].isCount = series[id].summed.empty();
        }
    }

    std::vector<Tally> tally(std::span<Mark> marks) {
        if (!std::ranges::is_sorted(marks, {}, &Mark::start)) {
            std::ranges::sort(marks, {}, &Mark::start);
        }
        std::vector<Tally> tallies;
        for (const auto run :
             marks | std::views::chunk_by([](const Mark& a, const Mark& b) { return a.start == b.start; })) {
            tallies.push_back(tallyOne(run));
        }
        return tallies;
    }

private:
    struct Sum {
        Amount amount = 0;
        bool isCount = true;
        bool isTouched = false;
    };

    Tally tallyOne(std::span<const Mark> marks) {
        Tally tally{marks.front().start};
        for (const auto& [window, firstKept] : m_batch.m_firstKept) {
            tally.windows |= tally.start >= firstKept ? only(window) : 0;
        }
        m_touched.clear();
        m_users.clear();
        for (const Mark& mark : marks) {
            Sum& sum = m_sums[mark.series];
            if (!std::exchange(sum.isTouched, true)) {
                m_touched.push_back(mark.series);
            }
            sum.amount += sum.isCount ? 1 : m_batch.m_amounts[mark.detail];
            if (sum.isCount && mark.detail != 0) {
                m_users.push_back(mark.detail);
            }
        }
        std::ranges::sort(m_touched);
        tally.figures.reserve(m_touched.size());
        for (const SeriesId series : m_touched) {
            m_sums[series].isTouched = false;
            if (const Amount amount = std::exchange(m_sums[series].amount, 0); amount != 0) {
                tally.figures.push_back({series, amount});
            }
        }
        tally.users.add(m_users);
        return tally;
    }

    const EventBatch& m_batch;
    std::vector<Sum> m_sums;
    std::vector<SeriesId> m_touched;
    std::vector<UserHash> m_users;
};

EventBatch::EventBatch(const CounterSettings& settings, Instant now)
    : m_clock(settings.zone), m_keys(std::make_unique<Keys>()) {
    for (const Window window : settings.windows | std::views::keys) {
        m_firstKept[window] = settings.firstKept(window, now);
    }
    // Pages that are never touched cost nothing, and growing would copy.
    m_marks.reserve(settings.batchBytes / sizeof(Mark) * 9 / 8);
}

EventBatch::~EventBatch() = default;

void EventBatch::add(const Event& event, std::span<const SeriesId> series) {
    auto key = m_keys->numbers.find(event.key);
    if (key == m_keys->numbers.end()) {
        char* const copy = static_cast<char*>(m_keys->arena.allocate(event.key.size(), 1));
        std::ranges::copy(event.key, copy);
        const auto number = static_cast<std::uint32_t>(m_keys->texts.size());
        key = m_keys->numbers.emplace(m_keys->texts.emplace_back(copy, event.key.size()), number).first;
        m_otherBytes += bytesPerKey + 2 * event.key.size();
    }
    const Minute minute = minuteOf(event.time);
    const auto finest =
        std::ranges::find_if(m_firstKept, [&](const auto& kept) { return minute >= kept.second; });
    const Minute start = m_clock.startOf(finest != m_firstKept.end() ? finest->first : Window::Day, minute);
    auto id = series.begin();
    m_marks.push_back({key->second, start, *id, event.user.empty() ? 0 : hashOfUser(event.user)});
    for (const auto& amount : event.amounts) {
        if (amount) {
            m_marks.push_back({key->second, start, *++id, m_amounts.size()});
            m_amounts.push_back(*amount);
            m_otherBytes += sizeof(Amount);
        }
    }
}

Result<void> EventBatch::pourInto(Flush& flush, const Checkpoint& checkpoint) {
    m_keys->numbers = {};
    const std::vector<std::string_view>& keys = m_keys->texts;
    std::vector<std::string> headKeys;
    headKeys.reserve(keys.size());
    // In the store's order, which also brings each domain's keys together. Most differ in their first bytes.
    std::vector<std::pair<std::uint64_t, std::uint32_t>> order;
    for (const std::string_view key : keys) {
        std::uint64_t lead = 0;
        std::memcpy(&lead,
                    headKeys.emplace_back(Subject{Subject::Kind::Key, key}.rowKey(checkpoint.part)).data(),
                    sizeof lead);
        order.emplace_back(be64toh(lead), order.size());
    }
    std::ranges::sort(order, [&](const auto& a, const auto& b) {
        return a.first != b.first ? a.first < b.first : headKeys[a.second] < headKeys[b.second];
    });

    std::vector<std::uint32_t> ends(keys.size());
    for (const Mark& mark : m_marks) {
        ++ends[mark.key];
    }
    std::uint32_t total = 0;
    for (const std::uint32_t key : order | std::views::values) {
        total += std::exchange(ends[key], total);
    }
    const auto sorted = std::make_unique_for_overwrite<Mark[]>(total); // NOLINT(modernize-avoid-c-arrays)
    for (const Mark& mark : std::exchange(m_marks, {})) {
        sorted[ends[mark.key]++] = mark;
    }

    Tallier tallier(*this, checkpoint.series);
    RollUp all;
    RollUp ofDomain;
    std::string domain;
    std::uint32_t begin = 0;
    for (std::size_t at = 0; at < order.size(); ++at) {
        const std::uint32_t key = order[at].second;
        auto tallies =
            tallier.tally({sorted.get() + std::exchange(begin, ends[key]), sorted.get() + ends[key]});
        if (ofDomain.isEmpty()) {
            domain = domainOf(keys[key]);
        }
        (domain.empty() ? all : ofDomain).add(tallies);
        const bool endsDomain =
            !domain.empty() &&
            (at + 1 == order.size() || placeIn(headKeys[order[at + 1].second]) != placeIn(headKeys[key]));
        TRY(flush.add({std::move(headKeys[key]), keys[key], std::move(tallies)}));
        if (endsDomain) {
            Growth growth{Subject{Subject::Kind::Domain, domain}.rowKey(checkpoint.part), std::nullopt,
                          ofDomain.take()};
            all.add(growth.tallies);
            TRY(flush.add(std::move(growth)));
        }
    }
    return all.isEmpty() ? Result<void>()
                         : flush.add({Subject().rowKey(checkpoint.part), std::nullopt, all.take()});
}

} // namespace penstock::counters
