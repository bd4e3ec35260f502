#include "core/model/text.h"
#include "scheduler/retention.h"
#include "tests/scheduler/scheduling_test.h"

namespace penstock {
namespace {

using namespace std::chrono_literals;

class Slots : public SchedulingTest {
protected:
    void startHourly(const std::string& more = "") {
        start("schedule: 0 * * * *\ntasks: {a: {run: x}}\n" + more);
    }

    void beDownFor(Duration time) {
        now += time;
        restart();
        settle();
        finishAll();
    }

    /// The hours of the slots that ran, then of those that were skipped.
    std::string history(const std::string& pipeline = "p") {
        const auto hour = [](Instant slot) { return cctz::format("%H", slot, cctz::utc_time_zone()); };
        std::vector<std::string> parts;
        for (const SkippedSlots& slots : must(state.pipelines().skipped(pipeline, INT64_MAX, 100))) {
            parts.push_back(fmt::format("skipped {}-{} ({})", hour(slots.first), hour(slots.last),
                                        slots.count.value_or(-1)));
        }
        for (const RunRecord& run : must(state.runs().list({.pipeline = pipeline}))) {
            parts.push_back(hour(run.context.slot));
        }
        std::ranges::reverse(parts);
        return join(parts, " ");
    }
};

TEST_F(Slots, OfANewPipelineStartNow) {
    startHourly("start_date: 2020-01-01\nmissed: all\ndate_offset: -1d");
    pass(1h);
    EXPECT_EQ(history(), "01");
    EXPECT_EQ(formatDate(must(state.runs().find(1)).context.date), "2024-04-30");
}

TEST_F(Slots, MissedWhileDownFollowEachPipelinesPolicy) {
    files.pipeline("none", "schedule: 0 * * * *\nmissed: none\ntasks: {a: {run: x}}");
    files.pipeline("parts",
                   "schedule: 0 * * * *\ntasks: {a: {sql: FROM t, into: u, partition: {dt: '{{ date }}'}}}");
    startHourly();
    beDownFor(3h + 5s);
    EXPECT_EQ(history(), "03 skipped 01-02 (2)");
    EXPECT_EQ(history("none"), "skipped 01-03 (3)");
    EXPECT_EQ(history("parts"), "01 02 03");
}

TEST_F(Slots, DoNotPileUpBehindASlowRun) {
    startHourly();
    pass(6h);
    EXPECT_EQ(scheduler->whyWaiting(must(state.runs().find(2))), "run 1 to end (max_runs is 1)");
    finishAll();
    EXPECT_EQ(history(), "01 02 06 skipped 03-05 (3)");
}

TEST_F(Slots, DuringAPauseAreSkipped) {
    startHourly("missed: all");
    must(scheduler->setPaused("p", true, actor()));
    beDownFor(150min);
    must(scheduler->setPaused("p", false, actor()));
    pass(30min);
    EXPECT_EQ(history(), "03 skipped 01-02 (2)");
}

TEST_F(Slots, NeverRunTwiceWhenTheClockGoesBack) {
    startHourly("max_runs: 9");
    pass(2h);
    now -= 90min;
    must(scheduler->setPaused("p", true, actor()));
    must(scheduler->setPaused("p", false, actor()));
    pass(3h);
    EXPECT_EQ(history(), "01 02 03");
}

TEST_F(Slots, OfDecadesAreSkippedAtOnce) {
    start("schedule: every 1s\ntasks: {a: {run: x}}");
    beDownFor(24h * 365 * 30);
    EXPECT_EQ(history(), "00 skipped 00-23 (-1)");
}

TEST_F(Slots, OfAnEditedScheduleStartAtTheEdit) {
    start("schedule: 0 0 1 * *\nmissed: all\ntasks: {a: {run: x}}");
    pass(100h);
    files.pipeline("p", "schedule: 0 * * * *\nmissed: all\ntasks: {a: {run: x}}");
    reload();
    pass(1h);
    EXPECT_EQ(history(), "05");
}

TEST_F(Slots, OfABrokenFileGoOnWithItsLastGoodVersionOverARestart) {
    start("schedule: 0 * * * *\ninstances: {jd: {t: a}, tm: {t: b}}\ntasks: {a: {run: x}}");
    files.pipeline("p", "tasks: [");
    reload();
    beDownFor(1h);
    EXPECT_EQ(history("p.jd") + history("p.tm"), "0101");
    EXPECT_EQ(must(state.runs().find(2)).context.params.at("t"), "b");
    discard(files.path() / "pipelines/p.yaml");
    beDownFor(1h);
    EXPECT_EQ(history("p.jd"), "01");
}

TEST_F(Slots, GoOnWhenAFileComesBackBrokenAndAreRecordedWhileItIsGone) {
    const std::string sound = "schedule: 0 * * * *\nmissed: all\ntasks: {a: {run: x}}";
    start(sound);
    discard(files.path() / "pipelines/p.yaml");
    reload();
    files.pipeline("p", "tasks: [");
    reload();
    beDownFor(1h);
    discard(files.path() / "pipelines/p.yaml");
    reload();
    pass(2h);
    files.pipeline("p", sound);
    reload();
    EXPECT_EQ(history(), "01 skipped 02-03 (2)");
}

TEST_F(Slots, ThatABackfillRanAreNotCaughtUp) {
    startHourly("missed: all");
    now += 2h;
    scheduler = std::make_unique<Scheduler>(project.value(), state, *runner, now,
                                            [](const RunRecord&) { return false; });
    must(scheduler->backfill("p", {.dates = {Date(2024, 5, 1), Date(2024, 5, 1)}, .only = Only::Missing},
                             actor()));
    finishAll();
    beDownFor(1h);
    EXPECT_EQ(history(), "00 01 02 03 skipped 01-01 (1) skipped 02-02 (1)");
}

TEST_F(Slots, MissedBeforeAnEditFollowTheNewSchedule) {
    files.pipeline("q", "schedule: 0 6 * * *\nmissed: all\ntasks: {a: {run: x}}");
    start("schedule: 0 6 * * *\nmissed: all\ntasks: {a: {run: x}}");
    files.pipeline("p", "schedule: 0 5 * * *\nmissed: all\ntasks: {a: {run: x}}");
    files.pipeline("q", "schedule: 0 * * * *\nmissed: all\ntasks: {a: {run: x}}");
    beDownFor(7h);
    EXPECT_EQ(history() + ", " + history("q"), "05, 06 07");
}

TEST_F(Slots, AreForgottenAfterTheirRetentionButForTheNewest) {
    start("schedule: 0 * * * *\nend_date: 2024-05-01\nmissed: all\ntasks: {a: {run: x}}",
          "retention: {history: 2d}");
    beDownFor(24h);
    now += 48h;
    while (must(sweep(project.value().settings(), state, *runner, now + 1s))) {
    }
    must(sweepLeftovers(project.value().settings(), state, now));
    EXPECT_EQ(history(), "23");
    EXPECT_TRUE(machine.claims.empty());
    must(scheduler->mark(23, "a", TaskState::Failed, "late finding", actor()));
}

} // namespace
} // namespace penstock
