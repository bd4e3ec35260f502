#include "plugins/counters/model/tally.h"

#include <algorithm>

namespace penstock::counters {

void addFigures(Figures& sum, const Figures& more, int sign) {
    const std::size_t known = sum.size();
    std::size_t at = 0;
    for (const auto& [series, amount] : more) {
        while (at < known && sum[at].series < series) {
            ++at;
        }
        if (at < known && sum[at].series == series) {
            sum[at].amount += sign * amount;
        } else {
            sum.reserve(known + more.size());
            sum.push_back({series, sign * amount});
        }
    }
    if (known > 0 && sum.size() > known) {
        std::ranges::sort(sum, {}, &Figure::series);
    }
    std::erase_if(sum, [](const Figure& figure) { return figure.amount == 0; });
}

std::int64_t countIn(const Figures& figures, const SeriesList& series, std::optional<SeriesId> metric) {
    Amount count = 0;
    for (const auto& [id, amount] : figures) {
        if (id < series.size() && series[id].summed.empty() && (!metric || series.metricOf(id) == metric)) {
            count += amount;
        }
    }
    return static_cast<std::int64_t>(count);
}

void Tally::add(const Tally& other) {
    addFigures(figures, other.figures);
    users.add(other.users);
}

void addTally(std::vector<Tally>& tallies, Tally tally) {
    const auto placeOf = [](const Tally& one) { return std::pair(one.start, one.windows); };
    const auto found = std::ranges::lower_bound(tallies, placeOf(tally), {}, placeOf);
    if (found != tallies.end() && placeOf(*found) == placeOf(tally)) {
        found->add(tally);
    } else {
        tallies.insert(found, std::move(tally));
    }
}

} // namespace penstock::counters
