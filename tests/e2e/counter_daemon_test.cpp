#include "core/model/text.h"
#include "tests/support/counting_project.h"
#include "tests/support/real_redis.h"
#include "tests/support/test_daemon.h"

#include <gmock/gmock.h>

#include <csignal>
#include <set>

namespace penstock {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class CounterDaemon : public testing::Test {
protected:
    TestDaemon& daemon() { return m_daemon ? *m_daemon : m_daemon.emplace(m_project); }

    /// 0 if there is none.
    pid_t child() {
        const Output found =
            runProgram({"pgrep", "-P", std::to_string(daemon().process().id()), "-f", " counters run "});
        return parseNumber<pid_t>(trimmed(found.out)).value_or(0);
    }

    void awaitState(const std::string& state) {
        waitUntil("the counter is " + state,
                  [&] { return at(daemon().get("/counters"), "/items/0/state") == state; });
    }

    void awaitViews(int views) const {
        waitUntil("the views are counted",
                  [&] { return m_project.totals() == fmt::format(R"({{"view":{}}})", views); });
    }

    /// Each is `NAME COUNTER` or `NAME COUNTER TAILER`.
    void awaitAlerts(const std::set<std::string>& wanted) {
        waitUntil("the alerts are: " + testing::PrintToString(wanted), [&] {
            std::set<std::string> firing;
            for (const Json& alert : Json(daemon().get("/alerts")).at("items").as_array()) {
                const Json& labels = alert.at("labels");
                if (at(alert, "/state") == "firing" && labels.as_object().contains("counter")) {
                    firing.emplace(
                        trimmed(fmt::format("{} {} {}", stringAt(labels, "alertname"),
                                            stringAt(labels, "counter"), stringOrEmpty(labels, "tailer"))));
                }
            }
            return firing == wanted;
        });
    }

    CountingProject m_project;
    std::optional<TestDaemon> m_daemon;
};

TEST_F(CounterDaemon, RestartsACrashedTailerWithAnAlertAndTakesItAlongWhenKilled) {
    m_project.log("k", "view", 2);
    awaitState("counting");
    awaitViews(2);
    const pid_t first = child();
    ASSERT_NE(first, 0);
    ::kill(first, SIGKILL);
    awaitAlerts({"ServiceDown shop"});
    EXPECT_THAT(daemon().curl("/api/v1/alerts"), HasSubstr("the tailer of shop ended: killed by SIGKILL"));
    m_project.log("k", "view");
    awaitViews(3);
    const pid_t second = child();
    ASSERT_NE(second, 0);
    daemon().process().signal(SIGKILL);
    waitUntil("the child has ended", [&] { return !isAlive(second); });
}

TEST_F(CounterDaemon, RestartsATailerOnlyForItsOwnSettingsAndEndsItWithThem) {
    awaitState("counting");
    const pid_t first = child();
    m_project.describe("archive: forever", "slots: 3");
    waitUntil("the edit is seen", [&] { return at(daemon().get("/status"), "/slots/size") == "3"; });
    m_project.log("k", "view");
    awaitViews(1);
    EXPECT_EQ(child(), first);

    m_project.describe("archive: 9d");
    waitUntil("there is a new child", [&] { return child() != 0 && !isAlive(first); });
    m_project.append("bad\n");
    const std::string tailer = at(m_project.json({"counters", "status", "shop"}), "/tailers/0/name");
    awaitAlerts({"EventsSetAside shop " + tailer});

    m_project.settings("listen: 127.0.0.1:0");
    waitUntil("the child has ended", [&] { return child() == 0; });
    awaitAlerts({});
    EXPECT_THAT(daemon().curl("/api/v1/alerts"), Not(HasSubstr("ServiceDown")));

    m_project.describe();
    waitUntil("there is a child", [&] { return child() != 0; });
    const pid_t last = child();
    daemon().process().signal(SIGTERM);
    EXPECT_EQ(daemon().process().wait().status, 0);
    EXPECT_FALSE(isAlive(last));
}

TEST_F(CounterDaemon, StandsByWhileAnotherHasTheStreamAndThenTakesItBack) {
    Process byHand(m_project.command({"counters", "run", "shop"}));
    m_project.log("k", "view");
    awaitViews(1);
    awaitState("standby");
    const pid_t waiting = child();
    awaitAlerts({"ServiceDown shop"});
    m_project.log("k", "view");
    awaitViews(2);

    byHand.signal(SIGTERM);
    EXPECT_EQ(byHand.wait().status, 0);
    m_project.log("k", "view");
    awaitViews(3);
    awaitAlerts({});
    EXPECT_EQ(child(), waiting);
    const std::string log = daemon().process().errSoFar();
    EXPECT_EQ(log.find("counter shop stands by"), log.rfind("counter shop stands by")) << log;
}

TEST_F(CounterDaemon, ATailerThatHangsWithTheStreamStaysOneAlert) {
    const Process byHand(m_project.command({"counters", "run", "shop"}));
    m_project.log("k", "view");
    awaitViews(1);
    m_project.describe("archive: forever, max_lag: 16s");
    byHand.signal(SIGSTOP);
    awaitAlerts({"ServiceDown shop"});
    // By then the daemon's tailer has asked for the stream again.
    const std::string tailer = at(daemon().get("/counters"), "/items/0/tailers/0/name");
    awaitAlerts({"ServiceDown shop", "CounterLag shop " + tailer});
    EXPECT_THAT(daemon().process().errSoFar(), Not(HasSubstr("is resolved")));
}

TEST_F(CounterDaemon, AlertsOnAnotherHostsLagUntilItIsRetired) {
    const RealRedis redis;
    const CountingProject elsewhere;
    for (const CountingProject* project : {&std::as_const(m_project), &elsewhere}) {
        project->describe("store: s, max_lag: 5s", "connections: {s: " + redis.connection() + "}");
    }
    elsewhere.log("k", "view", 7);
    elsewhere.ok({"counters", "run", "shop", "--until-idle", "--tailer", "web2"});
    awaitAlerts({"CounterLag shop web2"});
    EXPECT_THAT(daemon().curl("/metrics"),
                AllOf(HasSubstr(R"(penstock_counter_up{counter="shop"} 1)"),
                      HasSubstr(R"(penstock_counter_events{counter="shop",tailer="web2"} 7)"),
                      HasSubstr(R"(penstock_counter_bad_lines{counter="shop",tailer="web2"} 0)"),
                      HasSubstr(R"(penstock_counter_lag_seconds{counter="shop",tailer="web2"})")));
    m_project.ok({"counters", "retire", "shop", "web2"});
    awaitAlerts({});
}

TEST_F(CounterDaemon, WaitsOutAStoreThatIsDownWithAnAlert) {
    RealRedis redis;
    m_project.describe("store: s", "connections: {s: " + redis.connection() + "}");
    redis.stop();
    m_project.log("k", "view");
    awaitAlerts({"StoreUnreachable shop"});
    const pid_t first = child();
    EXPECT_THAT(daemon().curl("/metrics"), HasSubstr(R"(penstock_counter_up{counter="shop"} 0)"));
    EXPECT_THAT(daemon().curl("/api/v1/counters/shop/counts"),
                AllOf(HasSubstr(R"({"error":)"), HasSubstr(redis.port().address())));
    redis.start();
    awaitViews(1);
    awaitAlerts({});
    EXPECT_EQ(child(), first);
}

TEST_F(CounterDaemon, AnswersQuestionsForOperatorsAndShowsViewersOnlyTheStatus) {
    m_project.log("--help", "view", 4, "--by");
    m_project.log("--help", "buy");
    m_project.log("https://a.com/x", "view", 2);
    m_project.count();
    const auto answer = [&](const std::string& path) { return Json(daemon().get("/counters/shop/" + path)); };
    EXPECT_EQ(at(answer("counts?key=--help&where.age=--by&window=day"), "/answer/totals"), R"({"view":4})");
    EXPECT_EQ(at(answer("top?metric=view&domain=a.com&limit=5"), "/answer/top"),
              R"([{"key":"https://a.com/x","count":2}])");
    EXPECT_EQ(at(answer("funnel?key=--help&steps=view,buy"), "/answer/steps/1/rate"), "0.25");
    EXPECT_THAT(at(answer("counts?window=week"), "/error"), HasSubstr("week"));
    // An empty value must not make its option take the next argument.
    EXPECT_THAT(toText(answer("counts?by=&key=k")), Not(HasSubstr("--")));
    EXPECT_THAT(daemon().curl("/api/v1/counters/shop/counts?connect=x"), StartsWith("400 "));
    EXPECT_THAT(daemon().curl("/api/v1/counters/shop/counts?key=%00"), StartsWith("400 "));
    EXPECT_THAT(daemon().curl("/api/v1/counters/shp/counts"),
                AllOf(StartsWith("404 "), HasSubstr("did you mean")));

    awaitState("counting");
    const Arguments viewer{"-H", "Authorization: Bearer " + m_project.ok({"token", "add", "guest"})};
    EXPECT_THAT(daemon().curl("/api/v1/counters", viewer),
                AllOf(StartsWith("200 "), HasSubstr("lag_seconds"), Not(HasSubstr("a.com"))));
    for (const std::string question : {"counts", "top", "funnel"}) {
        EXPECT_THAT(daemon().curl("/api/v1/counters/shop/" + question, viewer), StartsWith("403 "));
    }
}

} // namespace
} // namespace penstock
