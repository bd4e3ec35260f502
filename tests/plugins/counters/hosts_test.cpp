#include "tests/plugins/counters/counted_project.h"
#include "tests/support/real_redis.h"
#include "tests/support/results.h"

#include <csignal>

namespace penstock {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

struct CounterHosts : testing::Test {
    void configure(const CountedProject& project, const std::string& more = "") const {
        project.configure("store: s, distinct: uid, flush: 20ms, " + more,
                          "connections: {s: " + redis.connection() + "}");
    }
    void SetUp() override {
        configure(first);
        configure(second);
    }
    /// The second host reads the first one's logs.
    void shareLogs() const {
        first.append("logs/a.log", someLines(10));
        std::filesystem::create_directory_symlink(first.path() / "logs", second.path() / "logs");
    }

    RealRedis redis;
    CountedProject first;
    CountedProject second;
};

TEST_F(CounterHosts, EachAddsItsOwnLogsAndTheTopIsOfTheirSum) {
    // The best in sum is in neither host's list.
    for (const auto& [host, name] : {std::pair(&first, "a"), {&second, "b"}}) {
        std::string lines;
        for (int key = 0; key < 300; ++key) {
            for (int event = 0; event < (key == 0 ? 2 : 3); ++event) {
                lines +=
                    eventLine(currentInstant(), fmt::format("x.example/{}{}", key == 0 ? "both" : name, key),
                              "like", event == 0 ? "shared" : name);
            }
        }
        host->append("logs/a.log", lines);
        host->count();
    }
    EXPECT_EQ(first.totals("x.example/both0"), R"({"like":4})");
    EXPECT_EQ(at(first.ask("get", {"x.example/both0"}), "/distinct"), "3");
    const Json top = first.ask("top", {"--metric", "like", "--domain", "x.example", "--limit", "2"});
    EXPECT_EQ(at(top, "/top"), R"([{"key":"x.example/both0","count":4},{"key":"x.example/a1","count":3}])");
}

TEST_F(CounterHosts, ASecondTailerOfOneProjectIsRefused) {
    first.append("logs/a.log", someLines(10));
    const Process tailer(first.tailer());
    first.awaitEvents(10);
    const Output output = first.call({"counters", "run", "c"});
    EXPECT_EQ(output.status, 1);
    EXPECT_THAT(output.err, HasSubstr("another tailer is already counting c"));
}

TEST_F(CounterHosts, ASecondTailerOfTheSameLogsIsRefusedUntilTheFirstLetsGo) {
    shareLogs();
    Process tailer(first.tailer());
    first.awaitEvents(10);
    const Output output = second.call({"counters", "run", "c"});
    EXPECT_EQ(output.status, 1);
    EXPECT_THAT(output.err, HasSubstr("is running as the tailer"));
    tailer.signal(SIGTERM);
    EXPECT_EQ(tailer.wait().status, 0);
    first.append("logs/a.log", someLines(1));
    second.count();
    EXPECT_EQ(first.events(), 11);
}

TEST_F(CounterHosts, ATailerThatWakesAfterItWasReplacedIsFencedOff) {
    shareLogs();
    Process sleeper(first.tailer());
    first.awaitEvents(10);
    sleeper.signal(SIGSTOP);
    first.append("logs/a.log", someLines(5));
    const Process successor(second.tailer());
    first.awaitEvents(15);
    sleeper.signal(SIGCONT);
    const Output output = sleeper.wait();
    EXPECT_EQ(output.status, 1);
    EXPECT_THAT(output.err, HasSubstr("has taken over"));
    EXPECT_EQ(first.events(), 15);
}

TEST_F(CounterHosts, AHostInAnotherZoneNeitherCountsNorGivesWindows) {
    first.append("logs/a.log", someLines(1));
    first.count();
    second.write("penstock.yaml", "timezone: Asia/Shanghai\n" + second.read("penstock.yaml"));
    EXPECT_THAT(second.call({"counters", "run", "c", "--until-idle"}).err,
                HasSubstr("counted in the zone UTC"));
    EXPECT_THAT(second.call({"counters", "get", "c", "--window", "day"}).err,
                HasSubstr("counted in the zone UTC"));
    EXPECT_EQ(second.events(), 1);
}

TEST_F(CounterHosts, ATailerKeepsItsName) {
    first.append("logs/a.log", someLines(1));
    first.ok({"counters", "run", "c", "--until-idle", "--tailer", "web1"});
    first.count();
    EXPECT_THAT(first.call({"counters", "run", "c", "--tailer", "web2"}).err,
                HasSubstr("would count its logs again"));
    EXPECT_EQ(first.events(), 1);
}

TEST_F(CounterHosts, TheSlowestTailerBoundsAnswersAndRatesButAnIdleOneDoesNot) {
    configure(first, "max_lag: 1s");
    const Instant early = currentInstant() - 5min;
    first.append("logs/views.log", eventLine(early, "k", "view") + eventLine(early, "k", "view", "v"));
    second.append("logs/likes.log", eventLine(early, "k", "like"));
    second.ok({"counters", "run", "c", "--until-idle", "--tailer", "likes"});
    const Instant stopped = currentInstant();
    const Process tailer(first.tailer());
    first.awaitEvents(3);
    waitUntil("the lag to grow", [&] { return currentInstant() > stopped + 3s; });
    first.append("logs/views.log",
                 eventLine(currentInstant(), "k", "view") + eventLine(currentInstant(), "k", "view", "v"));
    first.awaitEvents(5);

    const auto completeTo = [&] { return must(parseInstant(at(first.ask("get"), "/complete_to"))); };
    EXPECT_LE(completeTo(), stopped);
    EXPECT_THAT(toText(first.ask("status").at("problems")), HasSubstr("penstock counters retire c likes"));
    EXPECT_EQ(at(first.ask("funnel", {"k"}), "/steps/1/rate"), "0.5");

    first.ok({"counters", "retire", "c", "likes"});
    const Instant retired = currentInstant();
    waitUntil("an idle log to move on", [&] { return completeTo() > retired; });
    EXPECT_EQ(at(first.ask("funnel", {"k"}), "/steps/1/rate"), "0.25");
}

} // namespace
} // namespace penstock
