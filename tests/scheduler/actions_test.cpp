#include "tests/scheduler/scheduling_test.h"

namespace penstock {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using Actions = SchedulingTest;

constexpr std::string_view chain = "tasks: {a: {run: x}, b: {needs: a, run: x}, c: {needs: b, run: x}, tidy: "
                                   "{needs: c, when: always, run: x}}";

DateRange april(int first, int last) {
    return {Date(2024, 4, first), Date(2024, 4, last)};
}

TEST_F(Actions, RetryTakesTheCorrectedFileWhileARunKeepsItsOwn) {
    start("params: {x: old, y: old}\n" + std::string(chain));
    trigger("p", {.params = {{"y", "given"}}});
    files.pipeline(
        "p", "params: {x: new, y: new}\ntasks: {a: {run: x}, mend: {run: x}, b: {needs: [a, mend], run: x}}");
    reload();
    restart();
    finish("1:a");
    finish("1:b", Outcome::Failed);
    EXPECT_EQ(finishAll(), "1:tidy");
    must(scheduler->retry(1, {}, {}, actor()));
    EXPECT_EQ(finishAll(), "1:mend 1:b");
    EXPECT_EQ(states(1), "succeeded a:succeeded mend:succeeded b:succeeded");
    EXPECT_EQ(must(state.runs().find(1)).context.params, (Params{{"x", "new"}, {"y", "given"}}));

    files.pipeline("p", "tasks: [");
    reload();
    EXPECT_THAT(errorOf(scheduler->retry(1, {"a"}, {}, actor())).message, HasSubstr("pipelines/p.yaml:1"));
}

TEST_F(Actions, RetryFromATaskRunsAllAfterItAndRebuildsScratchTables) {
    start("tasks: {a: {run: x}, step: {needs: a, sql: FROM t, into: tmp.s}, b: {needs: step, run: x}, c: "
          "{needs: b, run: x}}");
    trigger();
    EXPECT_THAT(errorOf(scheduler->retry(1, {"a"}, {}, actor())).message, HasSubstr("a is still at work"));
    finishAll();
    EXPECT_EQ(must(scheduler->retry(1, {}, {}, actor())), 0);
    must(scheduler->mark(1, "b", TaskState::Failed, "wrong", actor()));
    must(scheduler->retry(1, {"b"}, {}, actor()));
    EXPECT_EQ(finishAll(), "1:step 1:b 1:c");
}

TEST_F(Actions, RetryGivesATaskItsRetriesAgainAndWaitsItsTurn) {
    start("tasks: {a: {run: x, retries: 1}}");
    trigger();
    finish("1:a", Outcome::Failed);
    finish("1:a", Outcome::Failed);
    trigger();
    must(scheduler->retry(1, {}, {}, actor()));
    finish("2:a");
    finish("1:a", Outcome::Failed);
    finish("1:a");
    EXPECT_EQ(must(state.runs().attempts(1, "a")).size(), 4);
}

TEST_F(Actions, MarkLetsWhatAGateBlockedGoOn) {
    start(chain);
    trigger();
    finish("1:a");
    finish("1:b", Outcome::Refused);
    finishAll();
    must(scheduler->mark(1, "b", TaskState::Succeeded, "a holiday", actor()));
    EXPECT_EQ(finishAll(), "1:c 1:tidy");
    EXPECT_EQ(must(state.runs().find(1)).tasks[1].report.message, "marked succeeded by tester: a holiday");
    EXPECT_EQ(
        toText(must(state.journal().audit(INT64_MAX, 1)).at(0)),
        R"({"id":2,"time":"2024-05-01T00:00:00+00:00","who":"tester","action":"mark","pipeline":"p","run":1,)"
        R"("task":"b","state":"succeeded","reason":"a holiday"})");
    must(scheduler->mark(1, "a", TaskState::Failed, "bad input", actor()));
    EXPECT_EQ(states(1), "failed a:failed b:succeeded c:succeeded tidy:succeeded");
}

TEST_F(Actions, MarkStopsALiveAttempt) {
    start("tasks: {w: {wait: {file: never}}, a: {needs: w, run: x}, b: {needs: a, run: x}}");
    trigger();
    must(scheduler->mark(1, "w", TaskState::Succeeded, "it came by mail", actor()));
    must(scheduler->mark(1, "a", TaskState::Failed, "stuck", actor()));
    settle();
    EXPECT_EQ(states(1), "failed w:succeeded a:failed b:blocked");
}

TEST_F(Actions, CancelEndsARunningOrWaitingRun) {
    start(chain);
    trigger();
    trigger();
    must(scheduler->cancel(2, actor()));
    must(scheduler->cancel(1, actor()));
    settle();
    EXPECT_EQ(states(1) + ", " + states(2),
              "cancelled a:cancelled b:cancelled c:cancelled tidy:cancelled, cancelled");
    EXPECT_EQ(errorOf(scheduler->cancel(1, actor())).message, "run 1 has already ended: cancelled");
    must(scheduler->retry(2, {}, {}, actor()));
    EXPECT_EQ(finishAll(), "2:a 2:b 2:c 2:tidy");
}

TEST_F(Actions, BackfillYieldsToOtherRuns) {
    files.pipeline("q", "tasks: {a: {run: x}}");
    start("schedule: 0 6 * * *\npriority: 9\ntasks: {a: {run: x}, b: {run: x}}", "slots: 1");
    must(scheduler->backfill("p", {april(1, 2)}, actor()));
    pass(6h);
    trigger("q");
    EXPECT_EQ(finishAll(), "1:a 4:a 1:b 3:a 3:b 2:a 2:b");
}

TEST_F(Actions, ABackfillThatOnlyWaitsMakesWayForTheSchedule) {
    files.write("2024-05-01", "");
    start("schedule: 0 6 * * *\ntasks: {w: {wait: {file: '{{ date }}'}}, a: {needs: w, run: x}}");
    must(scheduler->backfill("p", {april(1, 1)}, actor()));
    pass(6h);
    EXPECT_EQ(states(1) + ", " + live(), "waiting w:waiting a:waiting, 2:a");
    files.write("2024-04-01", "");
    EXPECT_EQ(finishAll(), "2:a 1:a");
}

TEST_F(Actions, ARunThatWaitsForItsOwnPipelineMakesWayForEarlierDates) {
    start("tasks: {w: {wait: {pipeline: p, offset: -1d}}, a: {needs: w, run: x}}");
    trigger("p", {Date(2024, 4, 3)});
    must(scheduler->backfill("p", {april(1, 2)}, actor()));
    pass(1h);
    EXPECT_EQ(scheduler->whyWaiting(must(state.runs().find(1))),
              "the runs for earlier dates, which it depends on");
    must(scheduler->mark(2, "w", TaskState::Succeeded, "the first date", actor()));
    EXPECT_EQ(finishAll(), "2:a 3:a 1:a");
}

TEST_F(Actions, RetryWorksWhilePausedAndCutsADelayShort) {
    start("schedule: 0 * * * *\ntasks: {a: {run: x, retries: 1, retry_delay: 9h}}");
    pass(1h);
    finish("1:a", Outcome::Refused);
    must(scheduler->setPaused("p", true, actor()));
    must(scheduler->retry(1, {}, {}, actor()));
    finish("1:a", Outcome::Failed);
    must(scheduler->retry(1, {}, {}, actor()));
    EXPECT_EQ(live(), "1:a");
}

TEST_F(Actions, BackfillRunsInParallelWhilePausedUntilCancelled) {
    start("schedule: 0 6,18 * * *\nmax_runs: 3\ntasks: {a: {run: x}}");
    must(scheduler->setPaused("p", true, actor()));
    EXPECT_THAT(errorOf(scheduler->backfill("p", {.dates = april(1, 3), .parallel = 4}, actor())).message,
                HasSubstr("max_runs"));
    const auto id = must(scheduler->backfill("p", {.dates = april(1, 3), .parallel = 2}, actor()));
    restart();
    finish("1:a");
    EXPECT_EQ(live(), "2:a 3:a");
    EXPECT_EQ(formatInstant(must(state.runs().find(6)).context.slot, {}), "2024-04-03T18:00:00+00:00");
    must(scheduler->cancelBackfill(id, actor()));
    settle();
    EXPECT_EQ(must(state.runs().list({.state = RunState::Cancelled})).size(), 5);
}

TEST_F(Actions, BackfillCanTakeOnlyMissingOrFailedDates) {
    start("tasks: {a: {run: x}}");
    must(scheduler->backfill("p", {april(1, 2)}, actor()));
    finish("1:a");
    finish("2:a", Outcome::Failed);
    const auto days = [&](Only only) {
        std::string text;
        for (const RunContext& run :
             must(scheduler->previewBackfill("p", {.dates = april(1, 3), .only = only}, now))) {
            text += std::to_string(run.date.day());
        }
        return text;
    };
    EXPECT_EQ(days(Only::All) + " " + days(Only::Missing) + " " + days(Only::Failed) + " " +
                  days(Only::Unsuccessful),
              "123 3 2 23");
    EXPECT_THAT(errorOf(scheduler->previewBackfill("p", {april(1, 32)}, now)).message,
                HasSubstr("--allow future"));
}

} // namespace
} // namespace penstock
