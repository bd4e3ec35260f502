#include "core/model/text.h"
#include "tests/support/receiver.h"
#include "tests/support/test_daemon.h"

#include <gmock/gmock.h>

#include <csignal>
#include <future>

namespace penstock {
namespace {

using testing::HasSubstr;
using testing::Not;

class Delivering : public testing::Test {
protected:
    void SetUp() override {
        use("");
        for (const char* name : {"p", "q", "r"}) {
            m_project.pipeline(name, "tasks: {a: {run: test -e fixed}}");
        }
    }

    void use(const std::string& moreChannels, const std::string& more = "") const {
        m_project.settings(fmt::format("listen: 127.0.0.1:0\nalerts: {{group_wait: 50ms}}\nchannels: {{ops: "
                                       "{{type: webhook, url: '{}'}}, {}}}\n{}",
                                       m_receiver.url("/robot-token-1"), moreChannels, more));
    }
    void awaitChannel(const TestDaemon& daemon, const std::string& part) const {
        waitUntil("a channel shows " + part, [&] { return toText(daemon.get("/channels")).contains(part); });
    }
    /// `firing p, resolved q`
    static std::string told(const Json& body) {
        std::vector<std::string> parts;
        for (const Json& alert : body.at("alerts").as_array()) {
            parts.push_back(at(alert, "/status") + " " + at(alert, "/labels/pipeline"));
        }
        return join(parts, ", ");
    }

    TestProject m_project;
    Receiver m_receiver;
};

TEST_F(Delivering, OutlastsADeadReceiverAndAKilledDaemonAndRepeatsNothing) {
    m_receiver.stop();
    std::optional<TestDaemon> daemon(m_project);
    m_project.call({"run", "p"});
    awaitChannel(*daemon, "error");
    daemon.reset();
    daemon.emplace(m_project);
    m_receiver.start();
    EXPECT_EQ(told(m_receiver.awaitJson(1)), "firing p");

    daemon.reset();
    daemon.emplace(m_project);
    m_project.write("fixed", "");
    m_project.ok({"retry", "1"});
    EXPECT_EQ(told(m_receiver.awaitJson(2)), "resolved p");
    EXPECT_EQ(at(m_project.json({"alerts", "--all"}), "/0/resolution"), "succeeded in run 1");
}

TEST_F(Delivering, ThatEndsWhileNoDaemonLivesIsNotRepeated) {
    std::promise<void> arrived;
    std::promise<void> mayAnswer;
    const Receiver slow([&, isFirst = true](const HttpRequest&) mutable {
        if (std::exchange(isFirst, false)) {
            arrived.set_value();
            mayAnswer.get_future().wait();
        }
        return HttpResponse();
    });
    use(fmt::format("slow: {{type: webhook, url: '{}'}}", slow.url()));
    std::optional<TestDaemon> daemon(m_project);
    m_project.call({"run", "p"});
    arrived.get_future().wait();
    // The channel that hangs holds up no other.
    m_project.call({"run", "q"});
    EXPECT_EQ(told(m_receiver.awaitJson(2)), "firing q");

    daemon.reset();
    daemon.emplace(m_project);
    mayAnswer.set_value();
    EXPECT_EQ(told(slow.awaitJson(2)), "firing q");
}

TEST_F(Delivering, PastARateLimitMergesIntoADigest) {
    std::atomic isLimited = true;
    std::atomic<std::size_t> refused = 0;
    const Receiver limited([&](const HttpRequest&) {
        const bool refuses = isLimited;
        refused += refuses ? 1 : 0;
        return HttpResponse{refuses ? 429 : 200, "ok"};
    });
    use(fmt::format("chat: {{type: slack, url: '{}'}}", limited.url()));
    const TestDaemon daemon(m_project);
    std::size_t count = 0;
    for (const char* name : {"p", "q", "r"}) {
        m_project.call({"run", name});
        m_receiver.await(++count);
    }
    awaitChannel(daemon, R"("pending":3)");
    isLimited = false;
    waitUntil("the digest is delivered",
              [&] { return at(daemon.get("/channels"), "/items/1/pending") == "0"; });
    EXPECT_THAT(limited.requests().back().body, HasSubstr(" of r for "));
    EXPECT_LE(limited.requests().size() - refused, 2);
}

TEST_F(Delivering, WithoutADaemonIsLeftToTheNextRunIfItFails) {
    m_receiver.stop();
    EXPECT_THAT(m_project.call({"run", "p"}).err, HasSubstr("channel ops: 1 message not yet delivered"));
    m_receiver.start();
    m_project.call({"run", "q"});
    ASSERT_EQ(m_receiver.requests().size(), 2);
    EXPECT_EQ(told(m_receiver.awaitJson(1)) + ", " + told(m_receiver.awaitJson(2)), "firing p, firing q");
}

TEST_F(Delivering, StopsForASilenceAndCommandsShowIt) {
    m_project.ok({"silence", "pipeline=p", "--for", "1h", "--reason", "repairs"});
    m_project.call({"run", "p"});
    EXPECT_THAT(m_project.ok({"alerts"}), HasSubstr("silenced"));
    EXPECT_THAT(m_project.ok({"silence"}), HasSubstr("repairs"));
    EXPECT_TRUE(m_receiver.requests().empty());
    m_project.ok({"silence", "--end", "1"});
    EXPECT_EQ(told(m_receiver.awaitJson(1)), "firing p");
    EXPECT_THAT(m_project.ok({"ack", "1"}), HasSubstr("acknowledged"));
    EXPECT_THAT(m_project.ok({"alerts", "show", "1"}), HasSubstr("To ops: delivered"));
    m_project.ok({"alerts", "resolve", "--all"});
    EXPECT_EQ(m_project.ok({"alerts"}), "no alerts");
    EXPECT_EQ(m_project.call({"silence", "pipeline=p"}).status, 2);
    EXPECT_THAT(m_project.call({"silence", "pipline=p", "--for", "1h"}).err,
                HasSubstr(R"(did you mean "pipeline")"));
    EXPECT_EQ(m_project.call({"ack", "9"}).status, 2);
}

TEST_F(Delivering, AFailedGateSaysWhatIsStaleAndHowToRebuild) {
    use("", "served: {bi.t: {key: id}}");
    m_project.pipeline("p", R"(tasks:
  build: {sql: "SELECT 1 AS id, 'private-value' AS name, NULL::INT AS v", into: bi.t}
  other: {needs: build, run: 'true'}
  gate: {needs: other, check: {table: bi.t, rules: [null_rate: {column: v, max: 1%}, values: {column: name, in: [a]}]}}
  publish: {needs: gate, transfer: {from: bi.t, to: bi.t}})");
    m_project.call({"run", "p"});
    const Json alert = m_receiver.awaitJson(1).at("alerts").at(0);
    EXPECT_EQ(at(alert, "/labels/alertname"), "QualityFailed");
    EXPECT_THAT(at(alert, "/annotations/description"),
                HasSubstr("100% NULL (1 of 1 row), above the max of 1%"));
    EXPECT_THAT(
        at(alert, "/annotations/description"),
        HasSubstr("Blocks 1 task: publish\nStale served tables: bi.t\nRetry: penstock retry 1 --from build"));
    EXPECT_THAT(toText(alert), Not(HasSubstr("private-value")));

    m_project.pipeline(
        "q",
        "tasks: {gate: {check: {table: bi.t, rules: [null_rate: {column: v, max: 0, severity: warn}]}}}");
    m_project.ok({"run", "q"});
    EXPECT_EQ(at(m_receiver.awaitJson(2), "/commonLabels/alertname"), "QualityWarning");
}

TEST_F(Delivering, LeavesRowValuesInTheLog) {
    m_project.write("rows.csv", "id,n\nprivate-value,private-value\nprivate-value,1\n");
    use("", "served: {t: {key: id}}\nsources: {src: {path: rows.csv}, typed: {path: rows.csv, columns: {n: "
            "int}}}");
    m_project.pipeline("p", R"(tasks:
  cast: {sql: 'SELECT n::INT FROM src', into: a}
  raised: {sql: 'SELECT error(n) FROM src'}
  read: {sql: 'FROM typed', into: b}
  rule: {check: {table: src, rules: [sql: {query: 'FROM src WHERE n::INT > 0'}]}}
  filter: {check: {table: src, where: 'n::INT > 0', rules: [row_count: {min: 1}]}}
  load: {transfer: {from: src, to: t}}
  typo: {sql: 'FROM scr'})");
    m_project.call({"run", "p"});
    std::string body;
    for (const HttpRequest& request : m_receiver.requests()) {
        body += request.body;
    }
    EXPECT_EQ(m_project.json({"alerts"}).as_array().size(), 7);
    EXPECT_THAT(body + m_project.ok({"alerts", "--json"}), Not(HasSubstr("private-value")));
    EXPECT_THAT(
        body, testing::AllOf(HasSubstr("Conversion Error"), HasSubstr("1 duplicate key"), HasSubstr("scr")));
    for (const char* task : {"cast", "raised", "read", "rule", "filter", "load"}) {
        EXPECT_THAT(m_project.ok({"logs", "p", task}), HasSubstr("private-value")) << task;
    }
}

TEST_F(Delivering, ShowsARobotsUrlNowhere) {
    m_project.pipeline("p", "tasks: {a: {run: 'cat penstock.yaml; false'}}");
    m_receiver.stop();
    TestDaemon daemon(m_project);
    const Output run = m_project.call({"run", "p"});
    awaitChannel(daemon, "error");
    m_receiver.start();
    std::string all = m_receiver.await(1).body + run.out + run.err + daemon.process().errSoFar() +
                      m_project.ok({"logs", "p", "a"}) + m_project.read(".penstock/state.db") +
                      m_project.read(".penstock/state.db-wal") + daemon.curl("/metrics");
    for (const char* path : {"/alerts", "/channels", "/status", "/runs/1", "/events?format=json&after=0"}) {
        all += toText(daemon.get(path));
    }
    EXPECT_NE(all.find("url: '***'"), std::string::npos);
    EXPECT_EQ(all.find("robot-token-1"), std::string::npos);
}

TEST_F(Delivering, HasAHeartbeatAndMetrics) {
    m_project.settings(fmt::format("listen: 127.0.0.1:0\nalerts: {{heartbeat: {{url: '{}', every: 50ms}}}}",
                                   m_receiver.url()));
    const TestDaemon daemon(m_project);
    EXPECT_EQ(m_receiver.await(2).method, "GET");
    m_project.call({"run", "p"});
    waitUntil("the alert is counted", [&] { return daemon.get("/status").at("alerts") == 1; });
    EXPECT_THAT(
        daemon.curl("/metrics"),
        testing::AllOf(HasSubstr(R"(penstock_alerts_firing{alertname="TaskFailed",severity="critical"} 1)"),
                       HasSubstr(R"(penstock_last_run_succeeded{pipeline="p"} 0)")));
}

} // namespace
} // namespace penstock
