#include "plugins/counters/events/event_parser.h"
#include "plugins/counters/logs/chunk.h"
#include "plugins/counters/serving/posted_events.h"
#include "plugins/counters/store/checkpoint.h"
#include "plugins/counters/store/top_list.h"
#include "tests/plugins/counters/counted_project.h"
#include "tests/plugins/counters/memory_store.h"
#include "tests/support/results.h"

#include <random>

namespace penstock {
namespace {

using namespace std::chrono_literals;

std::string mutated(std::string text, std::mt19937& random) {
    constexpr std::string_view signs = "{}[]\":,;=*\\\r\n\t -+.eE09\xFF\xC3";
    for (auto changes = 1 + random() % 3; changes > 0 && !text.empty(); --changes) {
        const std::size_t place = random() % text.size();
        const auto how = random() % 4;
        text.replace(place, how == 0 ? 0 : 1 + random() % 3,
                     how == 1 ? text.substr(random() % text.size(), 8)
                              : std::string(how == 2 ? 0 : 1, signs[random() % signs.size()]));
    }
    return text;
}

TEST(CounterFuzz, WhatIsTakenAsAnEventIsTheSameEventInTheArchive) {
    const MemoryProject project(R"({"time": "ts", "key": "url", "metric": "a.b", "sum": "n"})");
    const auto settings = must(counters::CounterSettings::of("c", project));
    const Instant now(1'714'564'800s);
    counters::EventParser parser(settings);
    counters::EventParser again(settings);
    std::mt19937 random(3); // NOLINT(bugprone-random-generator-seed)
    int taken = 0;
    for (const auto& [beginning, seed] :
         {std::pair<std::string, std::string>{
              "{", R"({"ts":1714564800.5,"url":"k\u00e9","a":{"b":"x","c":[1,null]},"n":-1.5e2})"},
          {"ts,url,a.b,n\n", R"(2024-05-01T12:00:00+01:00,"k,""1""",x,12.5)"}}) {
        parser.beginFile(beginning);
        for (int round = 0; round < 20'000; ++round) {
            const std::string line = replaceAll(mutated(seed, random), "\n", "");
            const std::string padded = line + std::string(counters::chunkPadding, ' ');
            std::ignore = counters::postedLines("[" + line + "]", settings, now);
            const auto event = parser.parse(std::string_view(padded).substr(0, line.size()), now + 24h);
            if (!event || *event == nullptr) {
                continue;
            }
            ++taken;
            const std::string json = std::string(parser.json()) + std::string(counters::chunkPadding, ' ');
            const auto twin = again.parse(trimmed(json), now + 24h);
            ASSERT_TRUE(twin) << line;
            const auto partsOf = [](const counters::Event& one) {
                return std::tie(one.time, one.key, one.metric, one.amounts);
            };
            ASSERT_TRUE(partsOf(**event) == partsOf(**twin)) << line;
        }
    }
    EXPECT_GT(taken, 1000);
}

TEST(CounterFuzz, ADamagedRowIsAnErrorOrAnotherRow) {
    std::mt19937 random(5); // NOLINT(bugprone-random-generator-seed)
    const std::string checkpoint = toRow(counters::Checkpoint{.logs = {{"id"}}});
    const std::string list = toRow(counters::TopList{{3, "a"}, {"b", "c"}});
    int refused = 0;
    for (int round = 0; round < 5000; ++round) {
        const std::string row = mutated(R"({"v1":"7;1;2;0=2,1=-125,;2;5;0=1,;ABCDEFGH;"})", random);
        if (const auto head = counters::parseHead(row)) {
            EXPECT_EQ(toRow(must(counters::parseHead(toRow(*head)))), toRow(*head));
        } else {
            ++refused;
        }
        std::ignore = counters::parsePage(row);
        std::ignore = counters::parseCheckpoint(mutated(checkpoint, random));
        std::ignore = counters::parseTopList(mutated(list, random));
    }
    EXPECT_GT(refused, 4000);
}

} // namespace
} // namespace penstock
