#include "tests/monitor/alerting_test.h"

#include <gmock/gmock.h>

namespace penstock {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

using Deadline = AlertingTest;

std::string morning(std::string_view more = "deadline: 2h") {
    return fmt::format("schedule: 0 6 * * *\n{}\ntasks: {{a: {{run: x}}, b: {{needs: a, run: x}}}}", more);
}

TEST_F(Deadline, IsQuietWhenMet) {
    begin(morning());
    heardIn(7h);
    finishAll();
    EXPECT_EQ(heardIn(12h), "");
    EXPECT_TRUE(must(state.alerts().promises()).empty());
}

TEST_F(Deadline, FiresForAStuckRunAcrossARestart) {
    begin(morning("deadline: '08:00'"));
    heardIn(7h);
    crashAndReturnAfter(55min);
    EXPECT_EQ(heardIn(10min), "5m10s ops: new DeadlineMissed p");
    EXPECT_EQ(alert(1).summary,
              "p for 2024-05-01 missed its deadline of 2024-05-01T08:00:00+00:00: a is running");
    finishAll();
    EXPECT_EQ(heardIn(1min), "5s ops: resolved DeadlineMissed p");
}

TEST_F(Deadline, FiresForASlotThatNoDaemonRan) {
    begin(morning("deadline: 2h\nmissed: none"));
    crashAndReturnAfter(7h);
    EXPECT_THAT(heardIn(2h), HasSubstr("1h00m ops: new DeadlineMissed p"));
    EXPECT_THAT(alert(2).summary, HasSubstr("its slot has no run"));
}

TEST_F(Deadline, FiresForAPausedPipelineUnlessARunByHandMadeUp) {
    begin(morning());
    must(scheduler->setPaused("p", true, actor()));
    heardIn(7h);
    trigger();
    finishAll();
    heardIn(2h);
    crashAndReturnAfter(0s);
    EXPECT_EQ(heardIn(24h), "23h00m ops: new DeadlineMissed p");
    EXPECT_THAT(alert(1).summary, HasSubstr("the pipeline is paused"));
}

TEST_F(Deadline, FollowsAnEditWhileTheRunGoesOn) {
    begin(morning(""));
    heardIn(7h);
    files.pipeline("p", morning("deadline: 70m"));
    reload();
    EXPECT_EQ(heardIn(5min), "");
    files.pipeline("p", replaceAll(morning("deadline: 80m"), "0 6", "30 5"));
    reload();
    EXPECT_EQ(heardIn(20min), "15m10s ops: new DeadlineMissed p");
}

TEST_F(Deadline, StaysClosedOverAReloadAndIsResolvedWhenPutOff) {
    begin(morning());
    heardIn(9h);
    files.pipeline("p", morning("deadline: 4h"));
    reload();
    EXPECT_EQ(heardIn(2h), "5s ops: resolved DeadlineMissed p; 1h00m ops: new DeadlineMissed p");
    must(AlertBook(state, now).resolve(alert(2), "closed"));
    files.pipeline("other", morning(""));
    reload();
    EXPECT_EQ(heardIn(1h), "5s ops: resolved DeadlineMissed p");
}

TEST_F(Deadline, OfATaskIsMetByThatTaskAndNoBackfillHasOne) {
    begin("tasks: {a: {run: x, deadline: 1m}, b: {needs: a, run: x, deadline: 2m}}");
    trigger();
    finish("1:a");
    EXPECT_EQ(heardIn(5min), "2m10s ops: new DeadlineMissed p.b");
    finishAll();
    heardIn(1min);
    must(scheduler->backfill("p", {{Date(2024, 4, 1), Date(2024, 4, 2)}}, actor()));
    EXPECT_EQ(heardIn(4min), "");
}

TEST_F(Deadline, IsAtRiskAsSoonAsTheRestCannotFit) {
    begin("deadline: 25m\ntasks: {a: {run: x}, b: {needs: a, run: x}}");
    runTaking(10min);
    trigger();
    EXPECT_EQ(heardIn(16min), "15m10s ops: new DeadlineAtRisk p");
    EXPECT_EQ(alert(1).facts.at("expected"), "2024-05-01T00:45:01+00:00");
    EXPECT_EQ(heardIn(10min), "9m10s ops: new DeadlineMissed p");
    finishAll();
    EXPECT_EQ(heardIn(1min), "5s ops: resolved DeadlineAtRisk p; 5s ops: resolved DeadlineMissed p");
}

TEST_F(Deadline, IsAtRiskByThePipelineThatItWaitsFor) {
    files.pipeline("report", "deadline: 5m\ntasks: {w: {wait: {pipeline: p}}}");
    begin("tasks: {a: {run: x}}");
    runTaking(10min);
    trigger();
    trigger("report");
    EXPECT_EQ(heardIn(1min), "10s ops: new DeadlineAtRisk report");
}

TEST(DueTime, OfADayIsTheFirstAfterTheSlotAlsoOverAClockChange) {
    const TimeZone zone = must(loadTimeZone("Europe/Berlin"));
    const Instant slot = must(parseInstant("2024-03-30T22:00:00+01:00"));
    EXPECT_EQ(formatInstant(must(DueTime::parse("08:00")).forSlot(slot, zone), zone),
              "2024-03-31T08:00:00+02:00");
    EXPECT_THAT(errorOf(DueTime::parse("25:00")).message, HasSubstr("time of day"));
}

} // namespace
} // namespace penstock
