#include "quality/judging/baseline.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace penstock {
namespace {

struct Point {
    Date date;
    double value;
};
using Weekdays = std::array<std::vector<Point>, 7>;

std::size_t weekdayOf(Date date) {
    return static_cast<std::size_t>(cctz::get_weekday(date));
}

double median(std::vector<double> values) {
    if (values.empty()) {
        return 0;
    }
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, middle);
    return values.size() % 2 == 1 ? *middle
                                  : std::midpoint(*middle, *std::max_element(values.begin(), middle));
}

Band hull(Band band, const Band& other) {
    band.low = std::min(band.low, other.low);
    band.high = std::max(band.high, other.high);
    return band;
}

/// The newest values of each weekday. They are pooled as shares of each weekday's own size, so that the few
/// values of one borrow from all the others.
class Weeks {
public:
    explicit Weeks(std::span<const Point> points) {
        std::vector<double> sizes;
        for (auto point = points.rbegin(); point != points.rend(); ++point) {
            if (auto& same = m_days[weekdayOf(point->date)]; same.size() < mostForBand) {
                same.push_back(*point);
                sizes.push_back(std::abs(point->value));
                m_hasNegative |= point->value < 0;
                m_hasPositive |= point->value > 0;
            }
        }
        m_commonSize = median(std::move(sizes));
    }

    std::optional<Band> band(Date date, const Scatter& scatter) const {
        if (m_days[weekdayOf(date)].size() < fewestForBand) {
            return std::nullopt;
        }
        const std::vector<double> slopes = dailySlopes();
        const double slope = median(slopes);
        const auto agreeing = std::ranges::count_if(slopes, [&](double one) { return one * slope > 0; });
        const double agreement = static_cast<double>(agreeing) / std::max<double>(1, std::ssize(slopes));
        constexpr double likely = 0.65;
        constexpr double certain = 0.9;
        const Band level = fit(date, 0, scatter);
        return agreement < likely    ? level
               : agreement < certain ? hull(level, fit(date, slope, scatter))
                                     : fit(date, slope, scatter);
    }

private:
    // Values on both sides of 0, like a day's profit, have no size of their own.
    double sizeOf(double middle) const {
        return m_hasNegative && m_hasPositive ? m_commonSize : std::abs(middle);
    }

    static std::vector<double> valuesOn(Date date, std::span<const Point> points, double perDay) {
        std::vector<double> values;
        for (const Point& point : points) {
            values.push_back(point.value + perDay * static_cast<double>(date - point.date));
        }
        return values;
    }

    double sizeOf(std::span<const Point> points) const { return sizeOf(median(valuesOn({}, points, 0))); }

    std::vector<double> dailySlopes() const {
        std::vector<double> slopes;
        for (const auto& points : m_days) {
            const double size = sizeOf(points);
            for (auto later = points.begin(); size > 0 && later != points.end(); ++later) {
                for (auto earlier = later + 1; earlier != points.end(); ++earlier) {
                    slopes.push_back((later->value - earlier->value) /
                                     static_cast<double>(later->date - earlier->date) / size);
                }
            }
        }
        return slopes;
    }

    Band fit(Date date, double slope, const Scatter& scatter) const {
        constexpr double deviationsPerMad = 1.4826;
        constexpr double leastShare = 0.03;
        double expected = 0;
        double ownMiss = 0;
        std::vector<double> shares;
        std::vector<double> countVariances;
        for (const auto& points : m_days) {
            // Of two values, one wild one would set the spread.
            if (points.size() < fewestForBand) {
                continue;
            }
            std::vector<double> misses = valuesOn(date, points, slope * sizeOf(points));
            const double middle = median(misses);
            std::ranges::transform(misses, misses.begin(),
                                   [&](double value) { return std::abs(value - middle); });
            std::ranges::sort(misses);
            // The median's own miss of 0 says nothing.
            for (const double miss : std::span(misses).subspan(misses.size() % 2)) {
                if (sizeOf(middle) > 0) {
                    shares.push_back(miss / sizeOf(middle));
                }
                countVariances.push_back(std::pow(miss * scatter.countsPerUnit.value_or(0), 2) /
                                         std::max(middle * scatter.countsPerUnit.value_or(0), 1.0));
            }
            if (&points == &m_days[weekdayOf(date)]) {
                expected = middle;
                ownMiss = median(misses);
            }
        }
        // The middle and the spread are themselves estimates, the more so from few values.
        const double doubt =
            std::sqrt(1 + std::numbers::pi / 2 / static_cast<double>(m_days[weekdayOf(date)].size()));
        const double pooled = median(shares) * doubt * (1 + 4.0 / std::max<double>(1, std::ssize(shares)));
        const double deviation = std::max({deviationsPerMad * pooled * sizeOf(expected),
                                           deviationsPerMad * ownMiss, leastShare * sizeOf(expected)});
        const Band band{expected - scatter.deviations * deviation, expected,
                        expected + scatter.deviations * deviation};
        if (!scatter.countsPerUnit) {
            return band;
        }
        // A count that has been steadier than chance, like a list of cities, is held to that.
        const double dispersion = std::sqrt(std::reduce(countVariances.begin(), countVariances.end()) /
                                            static_cast<double>(countVariances.size()));
        const double count = std::max(expected, 0.0) * *scatter.countsPerUnit;
        const Band counts =
            countBand(count, scatter.deviations * doubt * (count < 1 ? 1 : std::min(1.0, 2 * dispersion)));
        return {std::max(0.0, std::min(band.low, counts.low / *scatter.countsPerUnit)),
                std::max(expected, 0.0), std::max(band.high, counts.high / *scatter.countsPerUnit)};
    }

    // By Anscombe's transform, under which a Poisson count has a deviation of one half. One more or less is
    // usual.
    static Band countBand(double count, double deviations) {
        constexpr double shift = 3.0 / 8;
        const double root = std::sqrt(count + shift);
        return hull({std::pow(std::max(root - deviations / 2, 0.0), 2) - shift, count,
                     std::pow(root + deviations / 2, 2) - shift},
                    {count >= 2 ? count - 1 : count, count, count + 1});
    }

    Weekdays m_days;
    double m_commonSize = 0;
    bool m_hasNegative = false;
    bool m_hasPositive = false;
};

} // namespace

std::optional<Band> usualBand(std::span<const PastValue> past, Date date, const Scatter& scatter) {
    std::vector<Point> points;
    std::vector<Point> rescaled;
    std::size_t levelAt = 0;
    for (const PastValue& day : past) {
        const Point point{day.date, day.value.toDouble()};
        if (!std::isfinite(point.value)) {
            continue;
        }
        const auto before = day.isLevel ? Weeks(rescaled).band(point.date, scatter) : std::nullopt;
        if (day.isLevel && !(before && point.value >= before->low && point.value <= before->high)) {
            levelAt = points.size();
            const double ratio = before && before->expected != 0 ? point.value / before->expected : 0;
            if (ratio <= 0) {
                rescaled.clear();
            }
            std::ranges::for_each(rescaled, [&](Point& old) { old.value *= ratio; });
        }
        points.push_back(point);
        rescaled.push_back(point);
    }
    if (const auto own = Weeks(std::span(points).subspan(levelAt)).band(date, scatter); own || levelAt == 0) {
        return own;
    }
    // The one day that was accepted cannot say whether the other weekdays have moved with it.
    auto band = Weeks(rescaled).band(date, scatter);
    const auto old = Weeks(std::span(points).first(levelAt)).band(date, scatter);
    if (band && old && weekdayOf(date) != weekdayOf(points[levelAt].date)) {
        band = hull(*band, *old);
    }
    return band;
}

} // namespace penstock
