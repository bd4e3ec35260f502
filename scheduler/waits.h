#pragma once

#include "core/state/state.h"
#include "scheduler/runner.h"

namespace penstock {

/// The live attempts that wait for a file or for another pipeline. They need no process, and hold nothing
/// that the state lacks, so after a restart they are simply added again. A wait on SQL runs in a worker
/// instead.
class Waits {
public:
    /// Unless `hearsOfAllRuns`, it also polls for runs that other processes record.
    Waits(State& state, bool hearsOfAllRuns) : m_state(state), m_hearsOfAllRuns(hearsOfAllRuns) {}

    static bool handles(const TaskSpec& task) { return task.isWait() && !task.settings()["wait"]["sql"]; }
    /// What any wait is for, before anything has been looked at.
    static std::string subjectOf(const Attempt& attempt);

    void add(const Attempt& attempt);
    void stop(const AttemptId& id);
    void remove(const AttemptId& id) { m_waits.erase(id); }
    void clear() { m_waits.clear(); }
    /// Says that a run of this pipeline, or a task of one, has changed in the state.
    void notice(const std::string& pipeline);

    /// Looks at those that are due, and takes out those that are over.
    Result<std::map<AttemptId, AttemptResult>> poll(Instant now);
    std::optional<Instant> nextWake() const;
    /// The runs that have a wait which was looked at in vain, each with the pipelines that it waits for.
    std::map<RunId, std::set<std::string>> stalledRuns() const;
    /// With what was last seen.
    std::optional<std::string> whyWaiting(const AttemptId& id) const;

private:
    struct Wait {
        std::string subject;
        std::string pattern{}; ///< For a file.
        std::string pipeline{};
        std::string task{};
        Date date{};
        std::optional<Duration> timeout{};
        Instant deadline = Instant::max();
        Instant due = Instant::min();
        std::string seen{};
        std::optional<AttemptResult> result{};
    };

    Result<void> look(Wait& wait);

    State& m_state;
    bool m_hearsOfAllRuns;
    std::map<AttemptId, Wait> m_waits;
};

} // namespace penstock
