#pragma once

#include "core/project/pipeline.h"
#include "core/project/template.h"

namespace penstock {

struct AttemptId {
    RunId run = 0;
    std::string task;
    int number = 0;

    auto operator<=>(const AttemptId&) const = default;
};

/// The table that a transfer writes to, after its connection unless it is a served one. Empty for any other
/// task.
std::string targetOf(const TaskSpec& task, const RunContext& run);

/// A task's live attempt, with all that it may draw on.
struct Attempt {
    const RunRecord& run;
    const Pipeline& pipeline;
    std::size_t task;

    const TaskSpec& spec() const { return pipeline.tasks()[task]; }
    AttemptId id() const { return {run.context.id, spec().name, run.tasks[task].attempts}; }
    /// What its templates may name besides the run's own values: `each.NAME` and `tasks.TASK.KEY`.
    Params extraValues() const;
    TemplateValues values() const { return TemplateValues::of(run.context).with("", extraValues()); }
};

struct EndedAttempt {
    AttemptResult result;
    std::optional<Instant> time{}; ///< If it ended unseen, and left word of when.
};

/// Carries out attempts, each at most once however often it is asked, by this process or a later one.
///
/// An error from it is about the machine, such as a full disk, and not about any task: ask again later.
class Runner {
public:
    virtual ~Runner() = default;

    /// Changes when the machine restarts.
    virtual std::string bootId() const = 0;
    /// Whether attempts could start now.
    virtual Result<void> probe() = 0;

    /// From now on these are masked, and kept from the tasks that do not name them.
    virtual void guardSecrets(const std::set<Secret>& secrets) = 0;

    /// Follows the attempt to its end. If it never began, it is started, or without `mayStart` ends as lost.
    virtual Result<void> ensure(const Attempt& attempt, bool mayStart) = 0;
    /// Asks its processes to end, or kills them. It ends once they are all gone.
    virtual void stop(const AttemptId& id, bool kills) = 0;
    /// Looks, without waiting, for attempts that have ended.
    virtual Result<void> collect() = 0;
    /// Each stays until it is forgotten.
    virtual const std::map<AttemptId, EndedAttempt>& ended() const = 0;
    virtual void forget(const AttemptId& id) = 0;

    /// A run's scratch is what its tasks leave for each other, and is among its files.
    virtual bool hasScratch(RunId run) const = 0;
    virtual void discardScratch(RunId run) = 0;
    virtual void discardFiles(RunId run) = 0;
};

} // namespace penstock
