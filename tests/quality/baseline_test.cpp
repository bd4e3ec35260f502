#include "quality/judging/baseline.h"

#include <gmock/gmock.h>

#include <functional>
#include <random>

namespace penstock {
namespace {

using Series = std::function<double(int day, std::mt19937& random)>;

double noise(std::mt19937& random, double share) {
    return std::normal_distribution<double>(1, share)(random);
}

double weekly(int day) {
    return day % 7 >= 5 ? 0.4 : 1;
}

/// The days outside their band. Those stay out of the history, but for an `accepted` one.
std::vector<int> flagged(int days, const Series& series, int accepted = -1) {
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed, cert-msc32-c, cert-msc51-cpp)
    std::vector<PastValue> past;
    std::vector<int> outside;
    for (int day = 0; day < days; ++day) {
        const Date date = Date(2024, 1, 1) + day;
        const auto value = std::llround(series(day, random));
        const auto band = usualBand(past, date, {1.0});
        const bool isOutside =
            band && (static_cast<double>(value) < band->low || static_cast<double>(value) > band->high);
        if (isOutside) {
            outside.push_back(day);
        }
        if (!isOutside || day == accepted) {
            past.push_back({date, Fraction::of(value), day == accepted});
        }
    }
    return outside;
}

TEST(Baseline, FollowsATrendAndStillCatchesADrop) {
    for (const double growth : {1.01, 1.003, 0.995}) {
        EXPECT_EQ(flagged(200,
                          [&](int day, auto& random) {
                              return 1e5 * std::pow(growth, day) * weekly(day) * noise(random, 0.02) *
                                     (day == 150 ? 0.7 : 1);
                          }),
                  std::vector{150})
            << growth;
    }
}

TEST(Baseline, LetsAConstantMoveALittle) {
    EXPECT_EQ(flagged(60, [](int day, auto&) { return day == 40   ? 1001
                                                      : day == 50 ? 800
                                                                  : 1000; }),
              std::vector{50});
    EXPECT_EQ(flagged(60, [](int day, auto&) { return day == 40   ? 1
                                                      : day == 50 ? 40
                                                                  : 0; }),
              std::vector{50});
}

TEST(Baseline, TakesSmallCountsForChance) {
    for (const double mean : {0.5, 3.0, 20.0}) {
        const auto outside = flagged(400, [&](int day, auto& random) {
            return day == 300 ? 80 : std::poisson_distribution<int>(mean)(random);
        });
        EXPECT_THAT(outside, testing::Contains(300));
        EXPECT_LE(outside.size(), 3) << mean;
    }
}

TEST(Baseline, FlagsANewLevelUntilItIsAccepted) {
    const Series doubled = [](int day, auto& random) {
        return 1e4 * weekly(day) * noise(random, 0.02) * (day == 120 || day < 70 ? 1 : 2);
    };
    EXPECT_EQ(flagged(100, doubled).size(), 30);
    EXPECT_EQ(flagged(140, doubled, 72), (std::vector{70, 71, 72, 120}));
}

TEST(Baseline, SeldomFlagsNoise) {
    for (const double share : {0.01, 0.05, 0.15}) {
        EXPECT_LE(
            flagged(800, [&](int day, auto& random) { return 1e5 * weekly(day) * noise(random, share); })
                .size(),
            4)
            << share;
    }
}

} // namespace
} // namespace penstock
