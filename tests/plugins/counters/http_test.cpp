#include "core/io/sqlite.h"
#include "tests/plugins/counters/counted_project.h"
#include "tests/support/results.h"
#include "tests/support/test_serving.h"

#include <csignal>
#include <thread>

namespace penstock {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

using testing::StartsWith;

constexpr const char* events = "/v1/events/c";

struct CounterHttp : testing::Test {
    CountedProject project{"archive: 1d, flush: 20ms, cache: {totals: 0s, top: 1h}"};
    TestServing serving{project};
    ServingClient client = serving.client();
};

TEST_F(CounterHttp, WhatWasAcknowledgedSurvivesAKillAndIsTrimmedOnceCounted) {
    const std::string one(trimmed(someLines(1)));
    EXPECT_EQ(client.send("POST", events, replaceAll(one, ",", ",\n  ")), R"(200 {"accepted":1})");
    EXPECT_EQ(client.send("POST", events, "[" + one + ",\r\n" + one + "]"), R"(200 {"accepted":2})");
    EXPECT_EQ(client.send("POST", events, someLines(3) + "\r\n"), R"(200 {"accepted":3})");
    serving.process().signal(SIGKILL);
    project.count();
    project.count();
    EXPECT_EQ(project.events(), 6);
    EXPECT_EQ(project.rows("SELECT count(*) FROM events.c"), "6");
    Sqlite log =
        must(Sqlite::open(project.path() / ".penstock/counters/c/intake.db", std::vector<std::string>(1)));
    must(log.run("SELECT 1 FROM requests", {},
                 [](const SqliteRow&) -> Result<void> { return fail("a request is left"); }));
}

TEST_F(CounterHttp, ARepeatedKeyAddsNothingEvenAfterTrimmingAndARestart) {
    const std::string body = someLines(2);
    const HttpFields key{{"Idempotency-Key", "one"}};
    EXPECT_EQ(client.send("POST", events, body, key), R"(200 {"accepted":2})");
    project.count();
    const TestServing other(project);
    EXPECT_EQ(other.client().send("POST", events, body, key), R"(200 {"accepted":2})");
    EXPECT_THAT(client.send("POST", events, someLines(1), key), StartsWith("422"));
    project.count();
    EXPECT_EQ(project.events(), 2);
}

TEST_F(CounterHttp, PostsFromManyClientsAreEachCountedOnceThroughKills) {
    constexpr int clients = 4;
    constexpr int posts = 50;
    {
        std::vector<std::jthread> threads;
        for (int number = 0; number < clients; ++number) {
            threads.emplace_back([&] {
                ServingClient own = serving.client();
                for (int post = 0; post < posts; ++post) {
                    EXPECT_THAT(own.send("POST", events, eventLine(currentInstant(), "k")),
                                StartsWith("200"));
                }
            });
        }
        for (int kill = 1; kill <= 5; ++kill) {
            const Process tailer(project.tailer());
            project.awaitEvents(kill * clients * posts / 6);
        }
    }
    project.count();
    EXPECT_EQ(project.events(), clients * posts);
    EXPECT_EQ(project.rows("SELECT count(*) FROM events.c"), std::to_string(clients * posts));
}

TEST_F(CounterHttp, OneBadEventRefusesTheWholePost) {
    for (const auto& [body, message] : std::vector<std::pair<std::string, std::string>>{
             {someLines(1) + R"({"ts":1,"url":"k","event":"like"})",
              "event 2: its field \\\"ts\\\" is before 1990"},
             {"[" + someLines(1) + ", 7]", "event 2: it is not a JSON object"},
             {"[" + someLines(1), "not valid JSON"},
             {" ", "the body is empty"}}) {
        EXPECT_THAT(client.send("POST", events, body), testing::AllOf(StartsWith("400"), HasSubstr(message)));
    }
    project.count();
    EXPECT_EQ(project.events(), 0);
}

TEST_F(CounterHttp, EachKindOfAnswerIsCachedForItsOwnTime) {
    const Process tailer(project.tailer());
    for (int round = 1; round <= 2; ++round) {
        project.append("logs/a.log", eventLine(currentInstant(), "a b+c", "like", std::to_string(round)));
        project.awaitEvents(round);
        EXPECT_EQ(client.json("GET", "/v1/counters/c?key=a%20b%2Bc").at("totals").at("like"), round);
        EXPECT_EQ(at(client.json("GET", "/v1/counters/c/top?metric=like"), "/top/0/count"), "1");
    }
}

TEST_F(CounterHttp, TokensAreHeldToTheirCounters) {
    ServingClient stranger(serving.url(), "");
    EXPECT_THAT(stranger.get("/v1/counters/c"), StartsWith("401"));
    EXPECT_THAT(stranger.send("POST", events, someLines(1)), StartsWith("401"));
    ServingClient reader(serving.url(), project.ok({"token", "add", "reader", "--read", "counters.c"}));
    EXPECT_THAT(reader.get("/v1/counters/c/funnel"), StartsWith("200"));
    EXPECT_THAT(reader.get("/v1/counters/other"), StartsWith("403"));
    EXPECT_THAT(reader.send("POST", events, someLines(1)), StartsWith("403"));
    EXPECT_THAT(client.get("/v1/counters/other"), StartsWith("404"));
    EXPECT_THAT(client.get("/v1/counters/c?uid=7"), StartsWith("400"));
    EXPECT_THAT(client.get(events), StartsWith("405"));
}

} // namespace
} // namespace penstock
