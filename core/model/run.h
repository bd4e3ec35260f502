#pragma once

#include "core/model/enum_names.h"
#include "core/model/task_report.h"
#include "core/model/time.h"

#include <map>
#include <set>

namespace penstock {

using RunId = std::int64_t;
using Params = std::map<std::string, std::string, std::less<>>;

enum class RunState { Waiting, Running, Succeeded, Failed, Cancelled };
constexpr auto namesOf(RunState /*tag*/) {
    return std::to_array<std::string_view>({"waiting", "running", "succeeded", "failed", "cancelled"});
}

enum class TaskState { Waiting, Running, Retrying, Succeeded, Failed, Blocked, Skipped, Cancelled };
constexpr auto namesOf(TaskState /*tag*/) {
    return std::to_array<std::string_view>(
        {"waiting", "running", "retrying", "succeeded", "failed", "blocked", "skipped", "cancelled"});
}

constexpr bool hasEnded(RunState state) {
    return state >= RunState::Succeeded;
}

constexpr bool hasEnded(TaskState state) {
    return state >= TaskState::Succeeded;
}

/// A safety check that `--allow` lifts for one run.
enum class Guard { Empty, Deletes, Older, Future };
constexpr auto namesOf(Guard /*tag*/) {
    return std::to_array<std::string_view>({"empty", "deletes", "older", "future"});
}

/// Which run wrote a table, kept beside the table so that dates only move forward.
struct RunStamp {
    Date date;
    Instant slot;
};

/// What a run is for. Fixed when the run is made, and the same for all its tasks.
struct RunContext {
    RunId id = 0;
    std::string pipeline;
    Date date;
    Instant slot;
    TimeZone zone;
    bool byHand = true;
    Params params;
    Params givenParams; ///< Those that are not its pipeline's defaults.
    std::set<Guard> allowed;
    bool isFull = false;   ///< Its transfers send every row, changed or not.
    bool isDryRun = false; ///< Its transfers only count what they would do. Never so in a pipeline's run.

    /// Whether it is only being tried, and so has no number and leaves nothing behind.
    bool isTrial() const { return id == 0; }
    bool allows(Guard guard) const { return allowed.contains(guard); }
    RunStamp stamp() const { return {date, slot}; }

    /// Fails as `Superseded` if `target`, last written by `written`, holds a later run's data. Runs are
    /// ordered by date, then slot; a run by hand stands for its whole date, and so may redo any run of it.
    Result<void> mayReplace(std::string_view target, const RunStamp& written) const;
};

struct TaskRecord {
    std::string name;
    TaskState state = TaskState::Waiting;
    int attempts = 0;
    int earlierAttempts = 0;          ///< Those before a retry by hand, which its policy does not count.
    std::optional<Instant> started{}; ///< Of the last attempt.
    std::optional<Instant> ended{};
    /// The state that an operator gave it. A live attempt ends in this state, however it goes.
    std::optional<TaskState> mark{};
    TaskReport report{};

    /// A wait's live attempt leaves it `waiting`; any other makes it `running`.
    bool hasLiveAttempt() const { return started && !ended; }
};

/// One try at a task.
struct AttemptRecord {
    RunId run = 0;
    std::string task;
    int number = 0; ///< From 1.
    Instant started;
    std::optional<Instant> ended{};
    Outcome outcome = Outcome::Lost; ///< Once it has ended.
    std::string message{};
};

enum class Trigger { Hand, Schedule, Backfill };
constexpr auto namesOf(Trigger /*tag*/) {
    return std::to_array<std::string_view>({"hand", "schedule", "backfill"});
}

/// How many tasks are in each state.
using Tally = std::map<TaskState, std::int64_t>;

/// A run is `waiting` until its pipeline has room for it, and takes its definition only then.
struct RunRecord {
    RunContext context;
    Trigger trigger = Trigger::Hand;
    Instant created{};
    RunState state = RunState::Waiting;
    std::int64_t backfill = 0; ///< The number of the backfill that made it.
    bool isAttached = false;   ///< It ends with the command that runs it, there being no daemon.
    bool isCancelling = false;
    std::string definition{}; ///< The fingerprint of its pipeline's file.
    std::optional<Instant> started{};
    std::optional<Instant> ended{};
    std::vector<TaskRecord> tasks{}; ///< In the order of the pipeline's file.

    Tally tally() const;
    /// By its tasks, which have all ended.
    RunState outcome() const;
};

} // namespace penstock
