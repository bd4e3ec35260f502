#include "core/model/text.h"
#include "core/model/time.h"
#include "tests/support/results.h"
#include "tests/support/test_daemon.h"

#include <gmock/gmock.h>
#include <sqlite3.h>

#include <csignal>
#include <random>
#include <sys/resource.h>
#include <sys/stat.h>
#include <thread>

namespace penstock {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

// It also ends with its project, so that a failed test leaves nothing behind.
constexpr std::string_view untilGo = "echo $$ > pid; until test -e go || ! test -e pid; do sleep 0.01; done";

class Daemon : public testing::Test {
protected:
    Daemon() { m_project.settings("listen: 127.0.0.1:0"); }

    TestDaemon& start() {
        m_daemon.reset();
        m_daemon = std::make_unique<TestDaemon>(m_project);
        return *m_daemon;
    }

    void awaitLog(std::string_view text) {
        waitUntil(text, [&] { return m_daemon->process().errSoFar().contains(text); });
    }

    void awaitFile(const std::string& file, std::string_view text) {
        waitUntil(text, [&] { return m_project.has(file) && m_project.read(file).contains(text); });
    }

    TestProject m_project;
    std::unique_ptr<TestDaemon> m_daemon;
};

TEST_F(Daemon, RefusesASecondOnTheSameProject) {
    start();
    const Output second = m_project.call({"daemon"});
    EXPECT_EQ(second.status, 1);
    EXPECT_THAT(second.err, HasSubstr(fmt::format("another daemon (process {})", m_daemon->process().id())));
    EXPECT_EQ(m_daemon->curl("/healthz"), "200 ok\n");
}

TEST_F(Daemon, ReloadsEditsAndKeepsTheLastGoodVersion) {
    start();
    m_project.write("q.sql", "COPY (SELECT 'first') TO 'seen'");
    m_project.pipeline("p", "schedule: every 200ms\ntasks: {a: {sql_file: q.sql}}");
    awaitFile("seen", "first");
    m_project.write("q.sql", "COPY (SELECT 'second') TO 'seen'");
    awaitFile("seen", "second");
    m_project.pipeline("p", "tasks: [");
    m_project.settings("slots: none");
    awaitLog("pipelines/p.yaml:1: not valid YAML");
    awaitLog("penstock.yaml:1: slots");
    discard(m_project.path() / "seen");
    awaitFile("seen", "second");
    EXPECT_THAT(m_project.call({"status"}).err, HasSubstr("pipelines/p.yaml:1"));
    m_project.ok({"pause", "p"});
    EXPECT_THAT(m_project.call({"run", "p"}).err, HasSubstr("using the last good version"));
}

TEST_F(Daemon, GuardsTheSecretsOfAFileThatIsBroken) {
    const ProcessOptions options{.environment = {{"FEED", "hunter2"}}};
    m_project.pipeline("owner", "tasks: {a: {run: 'true', env: {X: {env: FEED}}}}");
    m_project.pipeline("other", "tasks: {a: {run: 'echo \"[$FEED]\"'}}");
    m_project.ok({"run", "owner"}, options);
    m_project.pipeline("owner", "tasks: [");
    m_project.ok({"run", "other"}, options);
    EXPECT_EQ(m_project.ok({"logs", "other", "a"}), "[]");
    const TestDaemon daemon(m_project, options);
    m_project.ok({"run", "other"});
    EXPECT_EQ(m_project.ok({"logs", "other", "a"}), "[]");
}

TEST_F(Daemon, IsNotHeldUpByAPipeAndStopsWithoutItsFolder) {
    m_project.pipeline("p", "tasks: {a: {run: 'true'}}");
    start();
    ASSERT_EQ(::mkfifo((m_project.path() / "pipelines/f.yaml").c_str(), 0600), 0);
    awaitLog("is a pipe, not a file");
    discard(m_project.path() / ".penstock");
    EXPECT_THAT(m_daemon->process().wait().err, HasSubstr("no longer owns the project"));
}

TEST_F(Daemon, AdoptsTasksWithTheirStatusAndWholeLog) {
    m_project.pipeline("p",
                       fmt::format("tasks: {{a: {{run: 'echo before; {}; echo after; exit 7'}}}}", untilGo));
    int run = 0;
    for (const auto& [signal, endsUnseen] : {std::pair{SIGTERM, false}, {SIGKILL, false}, {SIGKILL, true}}) {
        start();
        m_project.ok({"trigger", "p"});
        const pid_t task = m_project.awaitPid("pid");
        m_daemon->process().signal(signal);
        EXPECT_EQ(m_daemon->process().wait().status, signal == SIGTERM ? 0 : 128 + SIGKILL);
        EXPECT_EQ(at(m_project.json({"runs", "p"}), "/0/state"), "running");
        EXPECT_TRUE(isAlive(task));
        if (endsUnseen) {
            m_project.write("go", "");
            waitUntil("the task has ended", [&] { return !isAlive(task); });
        }
        start();
        m_project.write("go", "");
        const Json ended = m_daemon->awaitRun(++run);
        EXPECT_EQ(at(ended, "/tasks/a/message") + at(ended, "/tasks/a/attempts"), "exit status 7: after1");
        EXPECT_EQ(m_project.ok({"logs", "p", "a"}), "before\nafter");
        discard(m_project.path() / "go");
        discard(m_project.path() / "pid");
    }
}

TEST_F(Daemon, RetriesALostAttemptOnlyOnceItsProcessesAreGone) {
    m_project.pipeline("p", fmt::format("tasks: {{a: {{retries: 1, run: 'test $PENSTOCK_ATTEMPT = 2 && exit; "
                                        "echo $PPID > shim; setsid sleep 60 & echo $! > stray; {}'}}}}",
                                        untilGo));
    start();
    m_project.ok({"trigger", "p"});
    const pid_t task = m_project.awaitPid("pid");
    m_daemon.reset();
    ::kill(m_project.awaitPid("shim"), SIGKILL);
    EXPECT_EQ(at(start().awaitRun(1), "/state"), "succeeded");
    EXPECT_EQ(at(m_daemon->get("/runs/1/tasks/a"), "/history/0/outcome"), "lost");
    EXPECT_FALSE(isAlive(task) || isAlive(m_project.awaitPid("stray")));
}

TEST_F(Daemon, OutlastsTheProcessThatStartsItsShims) {
    m_project.pipeline(
        "p",
        fmt::format("tasks: {{a: {{run: 'echo $PPID > shim; {}'}}, b: {{needs: a, run: 'true'}}}}", untilGo));
    const pid_t daemon = start().process().id();
    m_project.ok({"trigger", "p"});
    m_project.awaitPid("pid");
    const auto children = [&] {
        return std::string(trimmed(runProgram({"pgrep", "-P", std::to_string(daemon)}).out));
    };
    const std::string before = children();
    ASSERT_EQ(split(before, '\n').size(), 2);
    for (const auto text : split(before, '\n')) {
        if (const pid_t child = parseNumber<pid_t>(text).value(); child != m_project.awaitPid("shim")) {
            ::kill(child, SIGKILL);
        }
    }
    m_project.write("go", "");
    EXPECT_EQ(statesOf(m_daemon->awaitRun(1)), "a:succeeded b:succeeded");
    EXPECT_EQ(children(), "");
}

TEST_F(Daemon, TakesNoOtherProcessWithTheSameIdForItsTask) {
    m_project.pipeline("p", fmt::format("tasks: {{a: {{run: 'echo $PPID > shim; {}'}}}}", untilGo));
    start();
    m_project.ok({"trigger", "p"});
    m_project.awaitPid("pid");
    m_daemon.reset();
    ::kill(m_project.awaitPid("shim"), SIGKILL);
    m_project.write("go", "");
    const Process bystander({"sleep", "600"});
    const Path file = must(listFolder(m_project.path() / ".penstock/runs/1")).at(0).path();
    const std::string status = m_project.read(file);
    std::string forged =
        fmt::format("{}{} 1{}", status.substr(0, 32), bystander.id(), status.substr(status.rfind(' ')));
    forged.resize(status.size());
    m_project.write(file, forged);
    EXPECT_THAT(at(start().awaitRun(1), "/tasks/a/message"), HasSubstr("its process vanished"));
    EXPECT_TRUE(isAlive(bystander.id()));
}

TEST_F(Daemon, CancelsAnAdoptedTaskAndAQuery) {
    m_project.pipeline("p", fmt::format("tasks: {{a: {{run: '{}'}}, q: {{into: t, sql: 'SELECT count(*) FROM "
                                        "range(1000000000000000) WHERE hash(range) = 9'}}}}",
                                        untilGo));
    start();
    m_project.ok({"trigger", "p"});
    const pid_t task = m_project.awaitPid("pid");
    waitUntil("the query runs", [&] { return m_project.has("warehouse/.work"); });
    start();
    EXPECT_EQ(statesOf(m_project.json({"cancel", "1"})), "a:cancelled q:cancelled");
    EXPECT_FALSE(isAlive(task));
    EXPECT_THAT(m_project.ok({"logs", "p", "q"}), HasSubstr("info: cancelled"));
}

TEST_F(Daemon, IsOutlastedByARunCommand) {
    m_project.pipeline("p", fmt::format("tasks: {{a: {{run: '{}'}}}}", untilGo));
    start();
    Process run(m_project.command({"run", "p"}));
    m_project.awaitPid("pid");
    waitUntil("the command follows its run", [&] { return run.errSoFar().contains("running"); });
    start();
    m_project.write("go", "");
    EXPECT_EQ(run.wait().status, 0);
}

TEST_F(Daemon, DoesEachThingOnceOverAHundredKills) {
    m_project.settings("listen: 127.0.0.1:0\nslots: 3");
    m_project.pipeline("p", R"(schedule: every 150ms
missed: all
max_runs: 2
tasks:
  a: &effect {run: 'echo "$PENSTOCK_SLOT $PENSTOCK_TASK" >> effects; sleep 0.0$(($$ % 5))'}
  b: {<<: *effect, needs: a, for_each: {n: [1, 2]}}
  c: {<<: *effect, needs: b}
)");
    start();
    m_daemon.reset();
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): replayable
    for (int kills = 0; kills < 100; ++kills) {
        Process daemon(m_project.command({"daemon"}));
        // Not a wait for anything: this picks the moment, from before recovery to well into the work.
        std::this_thread::sleep_for(std::chrono::microseconds(random() % 150'000));
        daemon.signal(SIGKILL);
        ASSERT_EQ(daemon.wait().status, 128 + SIGKILL);
    }
    start();
    m_project.pipeline("p", "tasks: {idle: {run: 'true'}}");
    awaitLog("reloaded");
    waitUntil("every run has ended",
              [&] { return at(m_daemon->get("/status"), "/runs") == R"({"running":0,"waiting":0})"; });

    std::multiset<std::string> expected{""};
    std::optional<Instant> later;
    const Json runs = m_project.json({"runs", "p", "--limit", "10000"});
    for (const Json& run : runs.as_array()) {
        EXPECT_EQ(at(run, "/state"), "succeeded") << toText(run);
        const Instant slot = must(parseInstant(at(run, "/slot")));
        EXPECT_EQ(std::exchange(later, slot).value_or(slot + 150ms) - slot, 150ms);
        for (const auto& [name, task] : run.at("tasks").as_object()) {
            if (name != "idle") {
                expected.insert(at(run, "/slot") + " " + std::string(name));
            }
        }
    }
    const std::string effects = m_project.read("effects");
    const auto lines = split(effects, '\n');
    EXPECT_EQ(std::multiset<std::string>(lines.begin(), lines.end()), expected);
    EXPECT_GT(lines.size(), 40);
}

class DaemonUnderAFault : public Daemon {
protected:
    void expectToWaitOut(const std::function<void()>& begin, std::string_view cause,
                         const std::function<void()>& end) {
        m_project.pipeline(
            "p",
            fmt::format(
                "tasks: {{a: {{run: '{}; echo a >> effects'}}, b: {{needs: a, run: 'echo b >> effects'}}}}",
                untilGo));
        m_project.ok({"trigger", "p"});
        m_project.awaitPid("pid");
        begin();
        m_project.write("go", "");
        waitUntil("the daemon is unwell", [&] { return m_daemon->curl("/healthz").starts_with("503"); });
        EXPECT_THAT(m_project.call({"status"}).err, HasSubstr(cause));
        EXPECT_THAT(m_project.call({"trigger", "p"}).err, HasSubstr(cause));
        awaitFile("effects", "a");
        EXPECT_EQ(m_project.read("effects"), "a\n");
        end();
        EXPECT_EQ(statesOf(m_daemon->awaitRun(1)), "a:succeeded b:succeeded");
        EXPECT_EQ(m_project.read("effects"), "a\nb\n");
        EXPECT_EQ(m_project.json({"runs", "p"}).as_array().size(), 1);
    }
};

TEST_F(DaemonUnderAFault, WaitsOutALockedState) {
    start();
    sqlite3* other = nullptr;
    sqlite3_open((m_project.path() / ".penstock/state.db").c_str(), &other);
    sqlite3_busy_timeout(other, 10'000);
    expectToWaitOut(
        [&] { ASSERT_EQ(sqlite3_exec(other, "BEGIN EXCLUSIVE", nullptr, nullptr, nullptr), SQLITE_OK); },
        "database is locked", [&] { sqlite3_close(other); });
    awaitLog("the fault has cleared");
}

TEST_F(DaemonUnderAFault, WaitsOutFilesThatCannotGrow) {
    const pid_t daemon = start().process().id();
    const auto limitTo = [&](rlim_t bytes) {
        const rlimit limit{bytes, RLIM_INFINITY};
        ASSERT_EQ(::prlimit(daemon, RLIMIT_FSIZE, &limit, nullptr), 0);
    };
    expectToWaitOut([&] { limitTo(4096); }, "state.db: disk I/O error", [&] { limitTo(RLIM_INFINITY); });
}

TEST_F(Daemon, IsBackedUpWhileItWorks) {
    m_project.settings("listen: 127.0.0.1:0\nserved: {t: {key: id}}");
    m_project.pipeline(
        "p", fmt::format("tasks: {{out: {{transfer: {{to: t, from: {{query: 'SELECT 1 AS id, 2 AS v'}}}}}}, "
                         "a: {{needs: out, run: 'echo a >> effects; {}'}}}}",
                         untilGo));
    start();
    m_project.ok({"trigger", "p"});
    m_project.awaitPid("pid");
    m_project.ok({"backup", "saved"});
    EXPECT_EQ(m_project.call({"backup", "saved"}).status, 2);
    m_project.write("go", "");
    m_daemon->awaitRun(1);
    m_daemon.reset();

    discard(m_project.path() / ".penstock");
    std::filesystem::rename(m_project.path() / "saved", m_project.path() / ".penstock");
    EXPECT_EQ(statesOf(start().awaitRun(1)), "out:succeeded a:failed");
    EXPECT_EQ(m_project.read("effects"), "a\n");
    EXPECT_EQ(m_project.ok({"get", "t", "1"}), R"({"v":"2"})");
}

TEST_F(Daemon, DeletesOldLogs) {
    m_project.settings("listen: 127.0.0.1:0\nretention: {logs: 1ms}");
    m_project.pipeline("p", "tasks: {a: {run: echo hello}}");
    m_project.ok({"run", "p"});
    ASSERT_TRUE(m_project.has(".penstock/runs/1/a.1.log"));
    start();
    waitUntil("the logs are gone", [&] { return !m_project.has(".penstock/runs/1"); });
    EXPECT_THAT(m_project.call({"logs", "p", "a"}).err, HasSubstr("no log is kept"));
}

} // namespace
} // namespace penstock
