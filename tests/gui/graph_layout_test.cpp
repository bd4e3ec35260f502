#include "gui/pages/pipelines/graph_layout.h"

#include <gtest/gtest.h>

#include <random>

namespace penstock {
namespace {

TEST(GraphLayout, PutsNeedsFirstAndNoTaskOnAnother) {
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
    for (int round = 0; round < 20; ++round) {
        Needs needs(60);
        for (int task = 1; task < std::ssize(needs); ++task) {
            for (auto count = random() % 3; count > 0; --count) {
                needs[task].push_back(static_cast<int>(random() % task));
            }
        }
        const auto [places, edges] = layOut(needs);
        for (const auto& [from, to, via] : edges) {
            ASSERT_EQ(places[to].x() - places[from].x(), via.size() + 1);
        }
        for (std::size_t one = 0; one < places.size(); ++one) {
            for (std::size_t other = 0; other < one; ++other) {
                ASSERT_TRUE(places[one].x() != places[other].x() ||
                            std::abs(places[one].y() - places[other].y()) > 0.999);
            }
        }
    }
}

TEST(GraphLayout, UncrossesTwoChains) {
    const auto places = layOut({{}, {}, {1}, {0}}).places;
    EXPECT_EQ(places[0].y(), places[3].y());
    EXPECT_EQ(places[1].y(), places[2].y());
}

TEST(CriticalPath, IsTheSlowestChainNotTheLongest) {
    EXPECT_EQ(criticalPath({{}, {0}, {1}, {0}, {2, 3}}, {1, 1, 1, 5, 1}), (std::vector{0, 3, 4}));
}

} // namespace
} // namespace penstock
