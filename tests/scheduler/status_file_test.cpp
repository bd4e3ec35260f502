#include "scheduler/shim/process_tree.h"
#include "scheduler/shim/status_file.h"
#include "tests/support/temp_folder.h"

#include <gtest/gtest.h>

#include <atomic>
#include <thread>

namespace penstock {
namespace {

TEST(StatusFile, GivesEachAttemptToExactlyOneOfThoseThatRaceForIt) {
    constexpr int attempts = 200;
    const TempFolder folder;
    const auto keyOf = [](int attempt) { return fmt::format("{:032}", attempt); };
    std::atomic<int> wins = 0;
    const auto race = [&] {
        for (int attempt = 0; attempt < attempts; ++attempt) {
            if (const Descriptor won(shim::claim({folder.path() / "status", keyOf(attempt)}, "first\n"));
                won) {
                wins += shim::writeText(won.get(), fmt::format("second {}\n", attempt)) ? 1 : 0;
            }
        }
    };
    {
        const std::array racers{std::jthread(race), std::jthread(race), std::jthread(race)};
    }
    EXPECT_EQ(wins, attempts);
    const std::string contents = folder.read("status");
    for (int attempt = 0; attempt < attempts; ++attempt) {
        EXPECT_EQ(shim::statusIn(contents, keyOf(attempt)), fmt::format("first\nsecond {}\n", attempt));
    }
    EXPECT_EQ(shim::statusIn(contents, keyOf(attempts)), std::nullopt);
}

} // namespace
} // namespace penstock
