#pragma once

#include "monitor/raising/alert_book.h"
#include "monitor/raising/forecast.h"

namespace penstock {

/// Keeps a promise in the state for each slot with a deadline, until it is met or missed. The time that it is
/// due comes from the file as it is now, so an edit takes effect at once. For one moment.
class Deadlines {
public:
    Deadlines(State& state, Scheduler& scheduler, Dependencies& dependencies, AlertBook& book)
        : m_state(state), m_scheduler(scheduler), m_dependencies(dependencies), m_book(book) {}

    /// A backfill has no deadline, and neither has a run by hand that is made after it.
    Result<void> expect(const RunRecord& run);
    /// For a slot that has no run.
    Result<void> expect(const std::string& pipeline, Instant slot);
    /// For a task, or with no `task` a run, that has done its work.
    Result<void> meet(const RunContext& run, const std::string& task, Instant time);
    /// For a run by hand that nobody waits for any more.
    Result<void> forget(const RunContext& run);

    /// Whether the alert is of a deadline that an edit has put off, to a time still to come.
    bool isMoved(const Alert& alert);
    /// Raises what is missed or at risk. Gives when to look again.
    Result<Instant> look(Forecaster& forecaster);

    bool hasAny(const std::string& pipeline) { return !termsOf(pipeline).byTask.empty(); }
    bool hasChanged() const { return m_hasChanged; }

private:
    struct Terms {
        PipelinePtr pipeline{};
        std::map<std::string, DueTime> byTask{}; ///< The pipeline's own is under the empty name.
    };
    const Terms& termsOf(const std::string& pipeline);
    std::optional<Instant> dueTimeOf(const Promise& promise);
    Result<void> add(const RunContext& run, Instant notBefore);
    Result<void> remove(const Promise& promise);
    Result<bool> isMet(const Promise& promise);
    Result<void> raiseMissed(const Promise& promise, Instant due, const std::string& why);
    Result<void> raiseAtRisk(const Promise& promise, Instant due, Instant expected);
    Result<Alert> alertOf(AlertKind kind, const Promise& promise, Instant due, const std::string& what);
    Result<std::string> standingOf(const Promise& promise);

    State& m_state;
    Scheduler& m_scheduler;
    Dependencies& m_dependencies;
    AlertBook& m_book;
    std::map<std::string, Terms> m_terms;
    bool m_hasChanged = false;
};

} // namespace penstock
