#pragma once

#include "core/model/run.h"
#include "core/model/setting.h"

namespace penstock {

struct TaskSpec {
    std::string name;
    /// The key that says what it does: `run`, `sql`, `check`, or one that a plugin adds.
    std::string kind{};
    /// All of the task's entry, with the text of a `sql_file` under `sql`.
    Setting settings{};
    std::vector<std::size_t> needs{}; ///< Positions in the pipeline's tasks, each once.
    int retries = 0;
    Duration retryDelay{};
    std::optional<Duration> timeout{};

    bool isCommand() const { return kind == "run"; }
};

/// What a user asks for when starting a run by hand.
struct RunRequest {
    std::optional<Date> date{};
    Params params{};
    std::set<Guard> allowed{};
};

/// A pipeline whose file has no mistakes: its needs all exist and form no cycle.
struct Pipeline {
    std::string name;
    TimeZone zone{};
    int dateOffsetDays = 0;
    std::string connection{};
    /// Each parameter's default. One without a default must be given.
    std::map<std::string, std::optional<std::string>, std::less<>> params{};
    std::vector<TaskSpec> tasks{};

    /// The context of a run started by hand at `now`, without its id. Fails for an unknown or missing
    /// parameter, or a date after today.
    Result<RunContext> runByHand(const RunRequest& request, Instant now) const;
    /// The positions of all the tasks that a task needs, directly or not.
    std::vector<std::size_t> ancestorsOf(std::size_t task) const;
};

} // namespace penstock
