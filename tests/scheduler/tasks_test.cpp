#include "tests/scheduler/scheduling_test.h"

namespace penstock {
namespace {

using namespace std::chrono_literals;
using Tasks = SchedulingTest;

TEST_F(Tasks, CleanUpOnlyOnceAllBeforeThemHasEnded) {
    start("tasks: {a: {run: x}, b: {run: x}, load: {needs: [a, b], run: x}, tidy: {needs: load, when: "
          "always, run: x},"
          "  page: {needs: load, when: failed, run: x}}");
    trigger();
    finish("1:a", Outcome::Failed);
    EXPECT_EQ(live(), "1:b");
    EXPECT_EQ(why(1, 2), "b, which it needs");
    EXPECT_EQ(finishAll(), "1:b 1:page 1:tidy");
    EXPECT_EQ(states(1), "failed a:failed b:succeeded load:blocked tidy:succeeded page:succeeded");
    trigger();
    finishAll();
    EXPECT_EQ(states(2), "succeeded a:succeeded b:succeeded load:succeeded tidy:succeeded page:skipped");
}

TEST_F(Tasks, HoldNoSlotBetweenAttempts) {
    start("tasks: {a: {run: x, retries: 1, retry_delay: 1m}, b: {run: x}}", "slots: 1");
    trigger();
    EXPECT_EQ(why(1, 1), "a free slot (1 of 1 in use)");
    finish("1:a", Outcome::Failed);
    EXPECT_EQ(why(1, 0), "its next attempt, at 2024-05-01T00:01:00+00:00");
    finish("1:b");
    restart();
    pass(59s);
    EXPECT_EQ(live(), "");
    pass(1s);
    finish("1:a", Outcome::TimedOut);
    EXPECT_EQ(states(1), "failed a:failed b:succeeded");
}

TEST_F(Tasks, GoByPriorityThenByTheLongestPathOfPastDurations) {
    start(
        "tasks: {lone: {run: x}, head: {run: x}, tail: {needs: head, run: x}, urgent: {run: x, priority: 1}}",
        "slots: 1");
    trigger();
    finish("1:urgent");
    finish("1:head");
    pass(1h);
    EXPECT_EQ(finishAll(), "1:lone 1:tail");
    trigger();
    EXPECT_EQ(finishAll(), "2:urgent 2:lone 2:head 2:tail");
}

TEST_F(Tasks, OfAFullPoolHoldUpNoOthers) {
    start("tasks: {big: {for_each: {n: [1, 2, 3]}, pool: hive, priority: 9, run: x}, small: {run: x}}",
          "slots: 2\npools: {hive: 1}");
    trigger();
    EXPECT_EQ(live(), "1:big[1] 1:small");
    EXPECT_EQ(why(1, 1), "room in the pool hive (1 of 1 in use)");
    files.settings("slots: 4\npools: {hive: 2}");
    reload();
    EXPECT_EQ(live(), "1:big[1] 1:big[2] 1:small");
    files.settings("slots: 4\npools: {renamed: 2}");
    reload();
    restart();
    settle();
    EXPECT_EQ(live(), "1:big[1] 1:big[2] 1:small");
}

TEST_F(Tasks, WaitForAFileWithoutASlot) {
    start("tasks: {landed: {wait: {file: 'drop/{{ date }}/_SUCCESS'}, timeout: 1m}, other: {run: x}}",
          "slots: 1");
    trigger();
    finish("1:other");
    EXPECT_EQ(why(1, 0), "the file drop/2024-05-01/_SUCCESS");
    pass(30s);
    restart();
    pass(30s);
    EXPECT_EQ(must(state.runs().find(1)).tasks[0].report.message,
              "timed out after 1m00s, waiting for the file drop/2024-05-01/_SUCCESS");
    trigger();
    files.write("drop/2024-05-01/_SUCCESS", "");
    pass(1s);
    EXPECT_EQ(states(2), "running landed:succeeded other:running");
}

TEST_F(Tasks, WaitForAnotherPipelineThroughItsFailure) {
    files.pipeline("ods", "tasks: {load: {run: x}, slow: {run: x}}");
    start("tasks: {up: {wait: {pipeline: ods, task: load, offset: -1d}}, all: {wait: {pipeline: ods, offset: "
          "-1d}}}");
    trigger();
    trigger("ods");
    finishAll();
    EXPECT_EQ(why(1, 0), "load in the run of ods for 2024-04-30; there is none yet");
    trigger("ods", {Date(2024, 4, 30)});
    finish("3:load", Outcome::Failed);
    EXPECT_EQ(why(1, 0), "load in the run of ods for 2024-04-30; in run 3 it is failed");
    must(scheduler->retry(3, {}, {}, actor()));
    finish("3:load");
    EXPECT_EQ(states(1), "running up:succeeded all:waiting");
    finish("3:slow");
    EXPECT_EQ(states(1), "succeeded up:succeeded all:succeeded");
}

TEST_F(Tasks, ThatVanishedAreLostAttempts) {
    start("tasks: {a: {run: x, retries: 1}, b: {run: x}}");
    trigger();
    machine.reboot(true);
    restart();
    settle();
    EXPECT_EQ(states(1), "running a:running b:failed");
    EXPECT_EQ(must(state.runs().attempts(1, "a")).at(0).outcome, Outcome::Lost);
}

TEST_F(Tasks, WaitOutAFullDisk) {
    start("tasks: {a: {run: x}, b: {needs: a, run: x}}");
    trigger();
    machine.isDiskFull = true;
    finish("1:a");
    pass(1min);
    EXPECT_EQ(live() + scheduler->trouble().value().message, "the disk is full");
    EXPECT_FALSE(scheduler->trigger("p", {}, actor()));
    machine.isDiskFull = false;
    pass(1s);
    EXPECT_EQ(finishAll(), "1:b");
    EXPECT_EQ(must(state.runs().find(1)).tasks[1].attempts, 1);
}

} // namespace
} // namespace penstock
