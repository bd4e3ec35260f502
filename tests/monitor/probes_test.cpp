#include "monitor/probes/log_scan.h"
#include "tests/support/real_redis.h"
#include "tests/support/results.h"
#include "tests/support/test_daemon.h"

#include <gmock/gmock.h>

#include <fstream>

namespace penstock {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

class LogScan : public testing::Test {
protected:
    void append(std::string_view text, const char* name = "app.log") const {
        std::ofstream(m_folder.path() / name, std::ios::app) << text;
    }
    void move(const char* from, const char* to) const {
        std::filesystem::rename(m_folder.path() / from, m_folder.path() / to);
    }

    double matchesAfter(Duration time = 1s) {
        m_now += time;
        const Setting probe = settingFromJson(JsonObject{{"log", (m_folder.path() / "app.log").native()},
                                                         {"pattern", "^ERROR .*x$"},
                                                         {"count", 3},
                                                         {"window", "1m"}});
        m_found = must(scanLog(probe, m_found.memory, m_now));
        return m_found.figures.at("matches");
    }

    TempFolder m_folder;
    Findings m_found;
    Instant m_now;
};

TEST_F(LogScan, CountsNewWholeLinesWithinTheWindow) {
    append("ERROR old x\n");
    EXPECT_EQ(matchesAfter(), 0);
    append("ERROR 1 x\r\nfine\nERROR \u57ce x\nERROR half");
    EXPECT_EQ(matchesAfter(), 2);
    EXPECT_EQ(m_found.problem, "");
    append(" x\n");
    EXPECT_EQ(matchesAfter(30s), 3);
    EXPECT_THAT(m_found.problem, HasSubstr("The last: ERROR half x"));
    EXPECT_EQ(matchesAfter(31s), 1);
}

TEST_F(LogScan, FinishesALogThatWasRenamed) {
    append("start\n");
    append("ERROR ancient x\n", "app.log.2");
    matchesAfter();
    append("ERROR 1 x\nERROR 2 x");
    move("app.log", "app.log.1");
    EXPECT_EQ(matchesAfter(), 0);
    EXPECT_EQ(m_found.problem, "");
    append("ERROR 3 x\n");
    EXPECT_EQ(matchesAfter(), 3);
    EXPECT_EQ(matchesAfter(), 3);
}

TEST_F(LogScan, FollowsARenamedLogUntilTheNewOneIsWrittenAndMissesOneThatIsGone) {
    append("start\n");
    matchesAfter();
    move("app.log", "app.log.1");
    append("");
    matchesAfter();
    append("ERROR late x\n", "app.log.1");
    EXPECT_EQ(matchesAfter(), 1);
    move("app.log", "elsewhere");
    matchesAfter(2min);
    EXPECT_THAT(m_found.problem, HasSubstr("app.log"));
}

TEST_F(LogScan, FinishesALogThatWasCopiedAndTruncated) {
    append("start\n");
    matchesAfter();
    append("ERROR 1 x\n");
    m_folder.write("app-20240101.log", m_folder.read("app.log"));
    std::filesystem::resize_file(m_folder.path() / "app.log", 0);
    append("ERROR longer than all before x\n");
    EXPECT_EQ(matchesAfter(), 2);
}

TEST_F(LogScan, NamesALogThatWasNeverThereAndReadsItWhenItComes) {
    matchesAfter();
    EXPECT_THAT(m_found.problem, HasSubstr("app.log"));
    append("ERROR 1 x\n");
    EXPECT_EQ(matchesAfter(), 1);
}

class Probes : public testing::Test {
protected:
    void start(const std::string& settings) {
        m_project.settings("listen: 127.0.0.1:0\n" + settings);
        m_daemon.emplace(m_project);
    }
    std::string awaitAlerts(std::size_t count) const {
        Json alerts;
        waitUntil("the alerts are as many", [&] {
            alerts = m_daemon->get("/alerts").at("items");
            return alerts.as_array().size() == count;
        });
        return toText(alerts);
    }
    Json awaitSample(const std::string& probe) const {
        waitUntil("the probe has looked",
                  [&] { return !m_daemon->get("/probes/" + probe).at("items").as_array().empty(); });
        return m_daemon->get("/probes/" + probe).at("items").at(0);
    }

    TestProject m_project;
    std::optional<TestDaemon> m_daemon;
};

TEST_F(Probes, ShowRedissOwnFiguresAndNoticeItsEnd) {
    std::optional<RealRedis> redis(std::vector<std::string>{"--maxmemory", "100mb"});
    start(fmt::format("connections: {{fast: {}}}\nprobes: {{fast: {{connection: fast, every: 50ms}}, sql: "
                      "{{connection: warehouse}}}}",
                      redis->connection()));
    const Json figures = awaitSample("fast").at("figures");
    EXPECT_NEAR(figures.at("memory_share").to_number<double>(),
                figures.at("memory_bytes").to_number<double>() / (100 << 20), 1e-9);
    EXPECT_GT(figures.at("latency_seconds").to_number<double>(), 0);
    EXPECT_EQ(awaitSample("sql").at("ok"), true);
    redis.reset();
    EXPECT_THAT(awaitAlerts(1), HasSubstr("probe fast: "));
    EXPECT_THAT(m_daemon->curl("/metrics"), HasSubstr(R"(penstock_probe_up{probe="fast"} 0)"));
}

TEST_F(Probes, JudgeCommandsDisksAndLogs) {
    m_project.write("app.log", "");
    m_project.write("lag", "lag=9\n");
    start(R"(probes:
  full: {disk: ., min_free: 100%}
  hangs: {run: [tail, -f, /dev/null], timeout: 100ms}
  lag: {run: cat lag, max: {lag: 5}, every: 50ms}
  errors: {log: app.log, pattern: ERROR, every: 50ms})");
    awaitSample("errors");
    m_project.write("app.log", "ERROR disk\n");
    EXPECT_THAT(awaitAlerts(4),
                testing::AllOf(HasSubstr("below the min_free of 100%"), HasSubstr("timed out after 100ms"),
                               HasSubstr("lag is 9, above the max of 5"), HasSubstr("The last: ERROR disk")));
    m_project.write("lag", "lag=1\n");
    awaitAlerts(3);
    EXPECT_THAT(m_project.ok({"probes", "lag"}), HasSubstr("lag=1"));
}

} // namespace
} // namespace penstock
