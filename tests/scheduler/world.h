#pragma once

#include "scheduler/scheduler.h"
#include "tests/scheduler/fake_machine.h"
#include "tests/support/results.h"
#include "tests/support/test_project.h"

namespace penstock {

/// The real scheduler, state and project files, with a clock and a machine that the test moves.
struct World {
    TestProject files;
    State state = must(State::inMemory());
    FakeMachine machine;
    Instant now = must(parseInstant("2024-05-01T00:00:00Z"));
    std::optional<Project> project;
    std::unique_ptr<FakeRunner> runner;
    std::unique_ptr<Scheduler> scheduler;

    /// A new daemon, in place of any earlier one. It has not yet taken a step.
    void restart();
    void reload();
    /// Steps until nothing more is due at this moment.
    void settle();
    /// Moves the clock on, stepping whenever the scheduler asks.
    void pass(Duration time);
    Actor actor() const { return {"tester", now}; }

    /// The attempts that are alive, as `RUN:TASK` in order.
    std::string live() const;
    /// Ends one of those.
    void finish(std::string_view runAndTask, Outcome outcome = Outcome::Succeeded);
    /// Lets every attempt succeed until none is left, and gives them in the order they were taken.
    std::string finishAll();
    /// A run's state, and its tasks' as `a:succeeded`.
    std::string states(RunId run);
};

} // namespace penstock
