#include "tests/monitor/alerting_test.h"

#include <gmock/gmock.h>

namespace penstock {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

class Dispatch : public AlertingTest {
protected:
    RunId failOnce(const std::string& pipeline = "p", const RunRequest& request = {}) {
        const RunId run = trigger(pipeline, request);
        finish(fmt::format("{}:a", run), Outcome::Failed);
        return run;
    }
    void retryWell(RunId run) {
        must(scheduler->retry(run, {}, {}, actor()));
        finishAll();
    }
    void acknowledge(std::int64_t id) { must(AlertBook(state, now).acknowledge(alert(id), "tester")); }

    static constexpr std::string_view oneTask = "tasks: {a: {run: x}}";
};

TEST_F(Dispatch, TellsOfTheLastAttemptOnceThenRepeatsThenResolves) {
    begin("tasks: {a: {run: x, retries: 1}}");
    failOnce();
    EXPECT_EQ(heardIn(1min), "");
    finish("1:a", Outcome::Failed);
    EXPECT_EQ(heardIn(1min), "10s ops: new TaskFailed p.a");
    failOnce();
    finish("2:a", Outcome::Failed);
    crashAndReturnAfter(1min);
    EXPECT_EQ(heardIn(5h), "3h58m ops: repeat TaskFailed p.a");
    retryWell(2);
    EXPECT_EQ(heardIn(24h), "5s ops: resolved TaskFailed p.a");
    EXPECT_TRUE(must(state.alerts().unsettled()).empty());
}

TEST_F(Dispatch, AFailureThatACrashLeftUnseenIsStillRaised) {
    begin(oneTask);
    failOnce();
    crashAndReturnAfter(1h);
    EXPECT_EQ(heardIn(1min), "10s ops: new TaskFailed p.a");
}

TEST_F(Dispatch, WhatCameAndWentUnheardIsToldOnce) {
    begin(oneTask);
    retryWell(failOnce());
    EXPECT_EQ(heardIn(1h), "5s ops: resolved TaskFailed p.a");
}

TEST_F(Dispatch, EscalatesUnlessAcknowledgedAndANewDateIsNewsAgain) {
    begin(oneTask, "routes: [{to: ops, escalate: {after: 15m, to: boss}}]");
    failOnce();
    EXPECT_EQ(heardIn(10min), "10s ops: new TaskFailed p.a");
    acknowledge(1);
    crashAndReturnAfter(0s);
    EXPECT_EQ(heardIn(24h), "");
    const RunId nextDay = failOnce();
    EXPECT_EQ(heardIn(1h), "10s ops: new TaskFailed p.a; 15m10s boss: escalation TaskFailed p.a");
    retryWell(nextDay);
    EXPECT_EQ(heardIn(1min), "5s boss: resolved TaskFailed p.a; 5s ops: resolved TaskFailed p.a");
}

TEST_F(Dispatch, RoutesByLabelAndSendsTheRestEverywhere) {
    files.pipeline("q", oneTask);
    files.pipeline("r", oneTask);
    begin("labels: {team: bi}\n" + std::string(oneTask),
          "routes: [{match: {team: 'b*'}, to: boss}, {match: {pipeline: [p, r]}, to: []}]");
    failOnce("p");
    EXPECT_EQ(heardIn(1min), "10s boss: new TaskFailed p.a");
    failOnce("q");
    failOnce("r");
    EXPECT_EQ(heardIn(1min), "10s boss: new TaskFailed q.a; 10s ops: new TaskFailed q.a");
}

TEST_F(Dispatch, ASilenceHoldsUntilItsEnd) {
    begin(oneTask);
    Silence silence{0, {{"pipeline", {"p"}}}, now, now + 2h, "tester", "repairs"};
    must(state.alerts().save(silence));
    failOnce();
    crashAndReturnAfter(0s);
    EXPECT_EQ(heardIn(3h), "2h00m ops: new TaskFailed p.a");
}

TEST_F(Dispatch, WhereEveryDateMattersOnlyThatDateMakesUpForIt) {
    begin("tasks: {a: {sql: SELECT 1, into: t, partition: {dt: '{{ date }}'}}}");
    const RunId yesterday = failOnce("p", {.date = Date(2024, 4, 30)});
    trigger();
    finishAll();
    EXPECT_EQ(heardIn(1min), "10s ops: new TaskFailed p.a");
    retryWell(yesterday);
    EXPECT_EQ(heardIn(1min), "5s ops: resolved TaskFailed p.a");
}

TEST_F(Dispatch, AnOlderDatesSuccessResolvesNothing) {
    begin(oneTask);
    failOnce();
    trigger("p", {.date = Date(2024, 4, 1)});
    finishAll();
    EXPECT_EQ(heardIn(1min), "10s ops: new TaskFailed p.a");
}

TEST_F(Dispatch, AFailureAheadOfItsTimeHidesNoOther) {
    begin(oneTask);
    failOnce("p", {.date = Date(2024, 6, 1), .allowed = {Guard::Future}});
    heardIn(1min);
    failOnce();
    EXPECT_EQ(heardIn(1min), "10s ops: new TaskFailed p.a");
}

TEST_F(Dispatch, RetryingAnOldSlotResolvesNoNewerFailure) {
    begin("schedule: every 1h\n" + std::string(oneTask));
    for (const char* attempt : {"1:a", "2:a"}) {
        heardIn(1h);
        finish(attempt, Outcome::Failed);
    }
    must(scheduler->retry(1, {}, {}, actor()));
    finish("1:a", Outcome::Failed);
    retryWell(1);
    EXPECT_EQ(heardIn(1min), "");
}

TEST_F(Dispatch, ACleanUpThatIsNoLongerNeededIsResolved) {
    begin("tasks: {a: {run: x}, h: {needs: a, when: failed, run: x}}");
    failOnce();
    finish("1:h", Outcome::Failed);
    heardIn(1min);
    retryWell(1);
    EXPECT_EQ(heardIn(1min), "5s ops: resolved TaskFailed p.a, resolved TaskFailed p.h");
}

TEST_F(Dispatch, AChannelThatDoesNotHearOfTheCauseHearsOfTheEffect) {
    files.pipeline("q", "tasks: {w: {wait: {pipeline: p}, timeout: 1m}}");
    begin(oneTask, "routes: [{match: {pipeline: p}, to: ops}, {to: [ops, boss]}]");
    failOnce();
    trigger("q");
    EXPECT_EQ(heardIn(5min), "10s ops: new TaskFailed p.a; 1m10s boss: new TaskFailed q.w");
}

TEST_F(Dispatch, OneFailureThatBlocksManyPipelinesIsOneAlert) {
    std::vector<std::string> items;
    while (items.size() < 196) {
        items.push_back(std::to_string(items.size()));
    }
    files.pipeline("mid", "tasks: {w: {wait: {pipeline: p, task: b}, timeout: 1h}, c: {needs: w, run: x}}");
    files.pipeline("top", "tasks: {w: {wait: {pipeline: mid}, timeout: 30m}, d: {needs: w, run: x}}");
    begin(fmt::format("tasks: {{a: {{run: x}}, b: {{needs: a, for_each: {{n: [{}]}}, run: x}}}}",
                      join(items, ", ")));
    trigger("mid");
    trigger("top");
    const RunId run = failOnce();
    EXPECT_EQ(heardIn(2h), "10s ops: new TaskFailed p.a");
    EXPECT_THAT(alert(1).details, HasSubstr("Blocks 200 tasks: b[0], b[1]"));
    EXPECT_THAT(alert(1).details,
                HasSubstr("and 186 more; in the pipelines mid, top\nRetry: penstock retry 3"));

    // The waits that timed out meanwhile now need an operator of their own.
    retryWell(run);
    EXPECT_EQ(heardIn(1min), "5s ops: resolved TaskFailed p.a, new TaskFailed top.w, new TaskFailed mid.w");
}

TEST_F(Dispatch, AThousandFailuresInAMinuteMakeAHandfulOfMessages) {
    std::vector<std::string> instances;
    while (instances.size() < 1000) {
        instances.push_back(fmt::format("i{}: {{}}", instances.size()));
    }
    begin(fmt::format("instances: {{{}}}\n{}", join(instances, ", "), oneTask));
    for (int instance = 0; instance < 1000; ++instance) {
        failOnce(fmt::format("p.i{}", instance));
        if (instance % 50 == 49) {
            heardIn(3s);
        }
    }
    heardIn(10min);
    ASSERT_EQ(m_sent.size(), 2);
    EXPECT_EQ(m_sent[0].mentions.size() + m_sent[1].mentions.size(), 1000);
    EXPECT_EQ(m_sent[1].mentions.front().incident, m_sent[1].mentions.back().incident);
}

TEST_F(Dispatch, TellsOfABrokenFileUntilItIsMended) {
    begin(oneTask);
    files.pipeline("p", "tasks: {a: {rn: x}}");
    reload();
    EXPECT_EQ(heardIn(1min), "10s ops: new ProjectBroken pipelines/p.yaml");
    EXPECT_THAT(alert(1).summary, HasSubstr("pipelines/p.yaml:1"));
    files.pipeline("p", oneTask);
    reload();
    EXPECT_EQ(heardIn(1min), "5s ops: resolved ProjectBroken pipelines/p.yaml");
}

TEST_F(Dispatch, TellsOfSkippedSlotsButNotOfAPause) {
    begin("schedule: 0 6 * * *\nmissed: none\n" + std::string(oneTask));
    must(scheduler->setPaused("p", true, actor()));
    heardIn(48h);
    must(scheduler->setPaused("p", false, actor()));
    EXPECT_EQ(heardIn(1h), "");
    crashAndReturnAfter(48h);
    EXPECT_EQ(heardIn(2h), "10s ops: new SlotsSkipped p; 1h00m ops: resolved SlotsSkipped p");
    EXPECT_THAT(alert(1).summary, HasSubstr("p skipped 2 slots: no daemon was running"));
}

TEST_F(Dispatch, TellsOfASkippedWriteOnlyInTheNewestRun) {
    begin(oneTask);
    finish(fmt::format("{}:a", trigger("p", {.date = Date(2024, 4, 1)})), Outcome::Skipped);
    EXPECT_EQ(heardIn(1min), "");
    finish(fmt::format("{}:a", trigger()), Outcome::Skipped);
    EXPECT_EQ(heardIn(1min), "10s ops: new WriteSkipped p.a");
}

TEST_F(Dispatch, TellsOfATaskFarSlowerThanItsHistory) {
    begin(oneTask);
    for (const Duration time : {10min, 10min, 11min}) {
        runTaking(time);
    }
    trigger();
    EXPECT_EQ(heardIn(29min), "");
    EXPECT_THAT(heardIn(2min), HasSubstr("ops: new TaskSlow p.a"));
    finishAll();
    EXPECT_EQ(heardIn(1min), "5s ops: resolved TaskSlow p.a");
}

} // namespace
} // namespace penstock
