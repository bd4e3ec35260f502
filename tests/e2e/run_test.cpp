#include "core/io/sqlite.h"
#include "core/model/text.h"
#include "tests/support/results.h"
#include "tests/support/test_project.h"

#include <gmock/gmock.h>

#include <csignal>
#include <pty.h>

namespace penstock {
namespace {

using testing::HasSubstr;
using testing::Not;

class Running : public testing::Test {
protected:
    TestProject m_project;
};

TEST_F(Running, RetriesThenBlocksWhatNeedsAFailure) {
    m_project.pipeline("p", R"(tasks:
  flaky: {retries: 2, run: 'echo try $PENSTOCK_ATTEMPT; test $PENSTOCK_ATTEMPT = 2'}
  bad: {needs: flaky, run: 'echo no such day >&2; exit 7'}
  after: {needs: bad, run: 'true'}
  absent: {run: [./absent.sh]}
)");
    const Output output = m_project.call({"run", "p"});
    EXPECT_EQ(output.status, 1);
    EXPECT_THAT(output.err, Not(HasSubstr("\x1b")));
    const Json run = m_project.json({"runs", "p"}).at(0);
    EXPECT_EQ(statesOf(run), "flaky:succeeded bad:failed after:blocked absent:failed");
    EXPECT_EQ(at(run, "/tasks/bad/message"), "exit status 7: no such day");
    EXPECT_EQ(at(run, "/tasks/absent/message"), "cannot run ./absent.sh: No such file or directory");
    EXPECT_EQ(m_project.ok({"logs", "p", "flaky"}), "try 1\ntry 2");
    EXPECT_THAT(m_project.ok({"status"}), HasSubstr("1 succeeded, 2 failed, 1 blocked"));
}

TEST_F(Running, TimesOutTheWholeTree) {
    m_project.pipeline("p", "tasks: {slow: {timeout: 1s, run: 'setsid sleep 600 & echo $! > pid; wait'}}");
    EXPECT_EQ(at(m_project.json({"run", "p"}), "/tasks/slow/message"), "timed out after 1s");
    EXPECT_FALSE(isAlive(m_project.awaitPid("pid")));
}

TEST_F(Running, CtrlCStopsTheWholeTreeAndCancelsTheRun) {
    m_project.pipeline("p", R"(tasks:
  tree: {run: '(setsid sleep 600 & echo $! > pid); sleep 600'}
  query: {sql: 'SELECT count(*) FROM range(1000000000000000) WHERE hash(range) = 9', into: t}
  after: {needs: tree, run: 'true'}
)");
    Process run(m_project.command({"run", "p"}));
    const pid_t orphan = m_project.awaitPid("pid");
    waitUntil("the query runs", [&] { return m_project.has("warehouse/.work"); });
    run.signal(SIGINT);
    EXPECT_EQ(run.wait().status, 1);
    EXPECT_FALSE(isAlive(orphan));
    const Json recorded = m_project.json({"runs", "p"}).at(0);
    EXPECT_EQ(at(recorded, "/state"), "cancelled");
    EXPECT_EQ(statesOf(recorded), "tree:cancelled query:cancelled after:cancelled");
}

TEST_F(Running, StopsItsTasksWhenItIsKilled) {
    m_project.pipeline("p", "tasks: {a: {run: 'echo $$ > pid; exec sleep 600'}}");
    Process run(m_project.command({"run", "p"}));
    const pid_t task = m_project.awaitPid("pid");
    run.signal(SIGKILL);
    run.wait();
    waitUntil("the run reads as cancelled",
              [&] { return at(m_project.json({"runs", "p"}), "/0/state") == "cancelled"; });
    EXPECT_FALSE(isAlive(task));
}

TEST_F(Running, IsCancelledFromAnotherCommand) {
    m_project.pipeline("p", "tasks: {a: {run: 'echo $$ > pid; exec sleep 600'}, b: {needs: a, run: 'true'}}");
    Process run(m_project.command({"run", "p"}));
    const pid_t task = m_project.awaitPid("pid");
    EXPECT_EQ(at(m_project.json({"status", "p"}), "/last_run/tasks/b/waiting_for"), "a, which it needs");
    EXPECT_EQ(at(m_project.json({"cancel", "1"}), "/state"), "cancelled");
    EXPECT_FALSE(isAlive(task));
    EXPECT_EQ(run.wait().status, 1);
}

TEST_F(Running, PassesOutputsAndItemsOnAsData) {
    m_project.pipeline("p", R"(tasks:
  count: {run: 'printf "rows=4''2\r\n\nempty=\n" >> "$PENSTOCK_OUTPUT"'}
  each:
    needs: count
    for_each: {city: [sh, "../b j"]}
    run: [sh, -c, 'echo "$0 $1 $PENSTOCK_EACH_CITY"', "{{ each.city }}", "{{ tasks.count.rows }}"]
  table: {needs: each, sql: "SELECT {{ tasks.count.rows }} AS n", into: t}
  typo: {needs: count, run: [echo, "{{ tasks.count.row }}"]}
  junk: {run: 'echo 42 > "$PENSTOCK_OUTPUT"'}
  leak: {run: 'echo "key=$S" > "$PENSTOCK_OUTPUT"', env: {S: {env: TOKEN}}}
)");
    const Json run = m_project.json({"run", "p"}, {.environment = {{"TOKEN", "s3cr3t"}}});
    EXPECT_EQ(m_project.ok({"logs", "p", "each[../b j]"}), "../b j 4'2 ../b j");
    EXPECT_EQ(m_project.rows("FROM t"), "4'2");
    EXPECT_THAT(at(run, "/tasks/typo/message"), HasSubstr(R"(did you mean "tasks.count.rows"?)"));
    EXPECT_THAT(at(run, "/tasks/junk/message"), HasSubstr("line 1 of $PENSTOCK_OUTPUT is not KEY=VALUE"));
    EXPECT_THAT(at(run, "/tasks/leak/message"), HasSubstr("an output holds a secret"));
    EXPECT_EQ(runProgram({"grep", "-r", "s3cr3t", m_project.path() / ".penstock"}).status, 1);
}

TEST_F(Running, WaitsForSqlOverATableThatDoesNotExistYet) {
    m_project.settings("slots: 1");
    m_project.pipeline("p", R"(tasks:
  ready: {wait: {sql: SELECT count(*) > 0 FROM t, every: 20ms}}
  load: {run: 'until grep -qs "not yet" .penstock/runs/1/ready.1.log; do sleep 0.01; done'}
  make: {needs: load, sql: SELECT 1, into: t}
  never: {wait: {sql: SELECT false}, timeout: 300ms}
  wrong: {wait: {sql: SELEC 1}}
)");
    EXPECT_EQ(statesOf(m_project.json({"run", "p"})),
              "ready:succeeded load:succeeded make:succeeded never:failed wrong:failed");
}

TEST_F(Running, KeepsTheStartAndEndOfALongLog) {
    m_project.settings("max_log_mib: 1");
    m_project.pipeline("p", "tasks: {a: {run: 'seq 2000000; exit 1'}}");
    EXPECT_EQ(at(m_project.json({"run", "p"}), "/tasks/a/message"), "exit status 1: 2000000");
    const std::string log = m_project.ok({"logs", "p", "a"});
    EXPECT_TRUE(log.starts_with("1\n2\n") && log.size() <= 1 << 20);
    EXPECT_NE(log.find("bytes are left out here"), std::string::npos);
}

TEST_F(Running, KillsATaskThatIgnoresTheRequestToStop) {
    m_project.pipeline("p", "tasks: {a: {timeout: 500ms, run: 'trap \"echo asked\" TERM; echo $$ > pid; "
                            "while :; do sleep 0.1; done'}}");
    EXPECT_EQ(m_project.call({"run", "p"}).status, 1);
    EXPECT_FALSE(isAlive(m_project.awaitPid("pid")));
    EXPECT_THAT(m_project.ok({"logs", "p", "a"}), HasSubstr("asked"));
}

TEST_F(Running, TakesOperatorActionsWithoutADaemon) {
    m_project.pipeline("p", "schedule: 0 6 * * *\ntasks: {a: {run: 'test -e ok'}, b: {needs: a, run: 'echo "
                            "$PENSTOCK_SLOT >> done'}}");
    Arguments backfill{"backfill", "p", "--from", "2024-02-28", "--to", "2024-02-29"};
    EXPECT_EQ(m_project.call(backfill).status + m_project.call({"trigger", "p"}).status, 6);
    backfill.emplace_back("--wait");
    EXPECT_EQ(m_project.call(backfill).status, 1);
    m_project.ok({"mark", "2", "a", "succeeded", "--reason", "known"});
    m_project.write("ok", "");
    m_project.ok({"retry", "1"});
    EXPECT_EQ(m_project.read("done"), "2024-02-29T06:00:00+00:00\n2024-02-28T06:00:00+00:00\n");
    EXPECT_EQ(m_project.ok({"next", "p", "--after", "2024-02-28T06:00:00Z", "-n", "1"}),
              "2024-02-29T06:00:00+00:00");
    m_project.ok({"pause", "p"});
    EXPECT_EQ(at(m_project.json({"status"}), "/0/paused"), "true");
    EXPECT_EQ(m_project.json({"audit"}).as_array().size(), 4);
}

TEST_F(Running, NeverOverlapsAnotherRunOfItsPipeline) {
    m_project.pipeline(
        "p", "tasks: {a: {run: 'mkdir busy && until test -e go; do sleep 0.01; done && rmdir busy'}}");
    Process first(m_project.command({"run", "p"}));
    waitUntil("the first runs", [&] { return m_project.has("busy"); });
    Process second(m_project.command({"run", "p"}));
    waitUntil("the second waits", [&] { return second.errSoFar().contains("waiting"); });
    m_project.write("go", "");
    EXPECT_EQ(first.wait().status + second.wait().status, 0);
}

TEST_F(Running, ShowsLiveProgressOnATerminal) {
    m_project.pipeline("p", "tasks: {a: {run: 'echo halfway; until test -e go; do sleep 0.01; done'}}");
    int screen = -1;
    int terminal = -1;
    ASSERT_EQ(::openpty(&screen, &terminal, nullptr, nullptr, nullptr), 0);
    const std::array owned{Descriptor(screen), Descriptor(terminal)};
    Process run(m_project.command({"run", "p"}),
                {.environment = {{"TERM", "xterm"}}, .errorDescriptor = terminal});
    std::string shown;
    for (char c = 0; !shown.ends_with("halfway") && ::read(screen, &c, 1) == 1;) {
        shown += c;
    }
    m_project.write("go", "");
    EXPECT_EQ(run.wait().status, 0);
    EXPECT_THAT(shown, HasSubstr("\x1b[?7l"));
}

TEST_F(Running, GivesASecretOnlyToItsTaskAndMasksIt) {
    m_project.write("key.secret", "from-a-file\nsecond-line\n");
    m_project.pipeline("p", R"(tasks:
  user: {run: 'printf %s "$A" | wc -c; echo $A and $B; exit 1', env: {A: {env: TOKEN}, B: {file: key.secret}}}
  other: {run: 'echo "[$TOKEN$A]"'}
)");
    const Json run = m_project.json({"run", "p"}, {.environment = {{"TOKEN", "s3cr3t-value"}}});
    EXPECT_EQ(at(run, "/tasks/user/message"), "exit status 1: *** and *** ***");
    EXPECT_EQ(m_project.ok({"logs", "p", "user"}), "12\n*** and *** ***");
    EXPECT_EQ(m_project.ok({"logs", "p", "other"}), "[]");
    EXPECT_EQ(runProgram({"grep", "-rE", "s3cr3t|from-a-file", m_project.path() / ".penstock"}).status, 1);
    EXPECT_EQ(std::filesystem::status(m_project.path() / ".penstock").permissions(),
              std::filesystem::perms::owner_all);
}

TEST_F(Running, RefusesStateFromANewerVersionUntouched) {
    m_project.pipeline("p", "tasks: {a: {run: 'true'}}");
    m_project.ok({"run", "p"});
    must(Sqlite::open(m_project.path() / ".penstock/state.db", std::vector<std::string>(99, "SELECT 1")));
    const std::string before = m_project.read(".penstock/state.db");
    for (const Arguments& command : {Arguments{"run", "p"}, {"status"}}) {
        const Output output = m_project.call(command);
        EXPECT_EQ(output.status, 2);
        EXPECT_THAT(output.err, HasSubstr("was written by a newer version of Penstock"));
    }
    EXPECT_EQ(m_project.read(".penstock/state.db"), before);
}

TEST_F(Running, NamesAMistakeInTheCall) {
    m_project.pipeline("morning", "params: {region: east}\ntasks: {a: {run: 'true'}}");
    m_project.pipeline("broken", "tasks: {a: {needs: a, run: 'true'}}");
    const std::vector<std::pair<Arguments, std::string>> cases{
        {{"run", "mornin"}, R"(there is no pipeline "mornin"; did you mean "morning"?)"},
        {{"run", "morning", "--param", "regoin=x"}, R"(did you mean "region"?)"},
        {{"run", "morning", "--date", "2023-02-29"}, "is not a date"},
        {{"run", "broken"}, "pipelines/broken.yaml:1: tasks.a.needs: these tasks form a cycle: a -> a"},
        {{"validate"}, "pipelines/broken.yaml:1:"},
        {{"statsu"}, R"(did you mean "status"?)"},
        {{"get", "t", "1"}, "is not under `served`"},
        {{"init"}, "already exists, so nothing was written"}};
    for (const auto& [arguments, message] : cases) {
        const Output output = m_project.call(arguments);
        EXPECT_EQ(output.status, 2) << output;
        EXPECT_THAT(output.err, HasSubstr(message));
    }
    EXPECT_EQ(at(m_project.json({"run", "morning"}), "/state"), "succeeded");
}

TEST_F(Running, ABrokenPluginFailsOnlyWhatUsesIt) {
    m_project.write("more/broken.so", "not a library");
    m_project.settings("plugins: [more]");
    EXPECT_EQ(m_project.rows("SELECT 42"), "42");
    m_project.settings("plugins: [more]\nconnections: {c: {type: broken}}");
    EXPECT_THAT(m_project.call({"validate"}).err, HasSubstr("broken.so cannot be read"));
}

} // namespace
} // namespace penstock
