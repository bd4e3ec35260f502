#pragma once

#include "core/model/run.h"
#include "core/project/project_settings.h"
#include "core/schedule/due_time.h"
#include "core/schedule/timetable.h"

#include <memory>

namespace penstock {

/// Which endings of its needs let a task run.
enum class When { Succeeded, Always, Failed };
constexpr auto namesOf(When /*tag*/) {
    return std::to_array<std::string_view>({"succeeded", "always", "failed"});
}

/// Which of the slots that were missed still get a run.
enum class Missed { None, Last, All };
constexpr auto namesOf(Missed /*tag*/) {
    return std::to_array<std::string_view>({"none", "last", "all"});
}

struct TaskSpec {
    std::string name; ///< `export[sh]` for an item of a `for_each`.
    /// The key that says what it does: `run`, `sql`, `check`, `wait`, or one that a plugin adds.
    std::string kind{};
    const Setting* entry = nullptr; ///< In its pipeline's file.
    Params each{};
    std::vector<std::size_t> needs{}; ///< Positions in the pipeline's tasks, each once.
    std::vector<std::size_t> dependents{};
    When when = When::Succeeded;
    std::string pool{};
    int priority = 0;
    int retries = 0;
    Duration retryDelay{};
    std::optional<Duration> timeout{};
    std::optional<DueTime> deadline{};
    bool usesOutputs = false;
    bool givesOutputs = false; ///< As far as the file shows.

    const Setting& settings() const { return *entry; }
    bool isCommand() const { return kind == "run"; }
    /// A wait holds no slot.
    bool isWait() const { return kind == "wait"; }
};

/// What a user asks for when starting a run by hand.
struct RunRequest {
    std::optional<Date> date{};
    Params params{};
    std::set<Guard> allowed{};
    bool isFull = false;
};

/// What a pipeline file says, with the files that it names read in. Its instances share it.
struct PipelineFile {
    std::string name;
    Setting
        contents{}; ///< The text of a `sql_file` is under `sql`, and a calendar's contents under `calendar`.
    std::shared_ptr<const ProjectSettings> project{};
    std::set<Secret> secrets{};
    /// Equal for equal contents and project settings.
    std::string fingerprint{};
    std::vector<TaskSpec> tasks{};

    /// All but `project`, as JSON, so that a run outlasts edits to its file.
    std::string stored() const;
    static Result<std::shared_ptr<const PipelineFile>>
    restore(std::string_view stored, std::shared_ptr<const ProjectSettings> project);
};

/// A pipeline whose file has no mistakes: its needs all exist and form no cycle.
struct Pipeline {
    std::string name;
    std::shared_ptr<const PipelineFile> file{};
    TimeZone zone{};
    int dateOffsetDays = 0;
    std::optional<Timetable> timetable{};
    Missed missed = Missed::Last;
    int maxRuns = 1;
    std::optional<DueTime> deadline{};
    /// Each parameter's default. One without a default must be given.
    std::map<std::string, std::optional<std::string>, std::less<>> params{};

    /// One for each of the file's `instances`, or else the one that it is. `only` picks by name.
    static std::vector<std::shared_ptr<const Pipeline>> allOf(const std::shared_ptr<const PipelineFile>& file,
                                                              std::string_view only = {});

    const std::vector<TaskSpec>& tasks() const { return file->tasks; }
    const ProjectSettings& project() const { return *file->project; }
    /// Whether each date's run leaves something that a later run would not make up for.
    bool everyDateMatters() const;
    std::string connectionOf(const TaskSpec& task) const;
    /// The error suggests a near name.
    Result<std::vector<std::size_t>> tasksNamed(std::string_view taskName) const;
    /// The one task of that name, which must have a check.
    Result<std::size_t> checkNamed(std::string_view taskName) const;
    /// The positions of all the tasks that a task needs, directly or not.
    std::vector<std::size_t> ancestorsOf(std::size_t task) const;
    /// These tasks and all that need them, directly or not.
    std::vector<std::size_t> withDescendants(std::vector<std::size_t> roots) const;

    /// `given`, and the defaults of the other parameters.
    Params paramsWith(Params given) const;

    // The contexts of new runs, without their ids.
    RunContext runFor(Instant slot) const;
    /// Fails for an unknown or missing parameter, or a date after today.
    Result<RunContext> runByHand(const RunRequest& request, Instant now) const;
    /// The slots whose runs have this date, whatever the schedule's start and end, up to `most` of them.
    std::vector<Instant> slotsOf(Date date, std::size_t most) const;
};

using PipelinePtr = std::shared_ptr<const Pipeline>;

} // namespace penstock
