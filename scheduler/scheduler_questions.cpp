#include "core/model/text.h"
#include "scheduler/scheduler.h"

namespace penstock {

Result<PipelinePtr> Scheduler::pipeline(const std::string& name) const {
    const auto entry = m_roster.entries().find(name);
    PipelinePtr found = entry != m_roster.entries().end() ? entry->second.pipeline : nullptr;
    auto problems = isDaemon() ? std::vector<Problem>() : m_project.settingsProblems();
    if (!found) {
        std::ranges::copy(m_project.problemsOf(name), std::back_inserter(problems));
    }
    TRY(failOnAny(problems));
    if (found) {
        return found;
    }
    auto names = keysOf(m_roster.entries());
    if (const auto instance = m_roster.entries().lower_bound(name + ".");
        instance != m_roster.entries().end() && instance->first.starts_with(name + ".")) {
        return fail(Error::Kind::NotFound, "{} has instances, so name one, such as {}", name,
                    instance->first);
    }
    return fail(Error::Kind::NotFound, "there is no pipeline {}{}", excerpt(name), suggestion(name, names));
}

Result<PipelinePtr> Scheduler::pipelineOf(const RunRecord& run) {
    const auto entry = m_roster.entries().find(run.context.pipeline);
    if (entry != m_roster.entries().end() && entry->second.pipeline &&
        entry->second.pipeline->file->fingerprint == run.definition) {
        return entry->second.pipeline;
    }
    return m_definitions.restore(run.definition, run.context.pipeline);
}

Result<std::vector<RunContext>> Scheduler::previewBackfill(const std::string& name,
                                                           const BackfillRequest& request, Instant now) {
    return planBackfill(
        *TRY(pipeline(name)), request,
        [&](Date date) { return m_state.runs().list({.pipeline = name, .date = date}); }, now);
}

std::string Scheduler::whyWaiting(const RunRecord& run) const {
    if (m_trouble) {
        return "a fault to clear: " + m_trouble->message;
    }
    return m_queue.whyWaiting(run, termsOf(run.context.pipeline))
        .value_or(run.isAttached ? "the runs before it" : "a daemon to run it");
}

Result<std::vector<std::string>> Scheduler::whyTasksWait(const RunRecord& run, Instant now) {
    const RunId id = run.context.id;
    const PipelinePtr version = TRY(pipelineOf(run));
    // A run that another process owns is explained by a plan of its own.
    Plan borrowed;
    const bool isOurs = m_plan.has(id) && !m_isStale;
    if (!isOurs) {
        borrowed.setCapacity(version->project().slots(), version->project().pools());
        borrowed.add(run, version, {}, now);
    }
    std::vector<std::string> reasons(run.tasks.size());
    for (std::size_t position = 0; position < run.tasks.size(); ++position) {
        const TaskRecord& task = run.tasks[position];
        if (hasEnded(task.state) || task.state == TaskState::Running) {
            continue;
        }
        if (m_trouble || (!isOurs && !run.isAttached)) {
            reasons[position] = whyWaiting(run);
        } else if (const Attempt attempt{run, *version, position}; task.hasLiveAttempt()) {
            reasons[position] = m_waits.whyWaiting(attempt.id()).value_or(Waits::subjectOf(attempt));
        } else {
            reasons[position] = (isOurs ? m_plan : borrowed).whyWaiting({id, position});
        }
    }
    return reasons;
}

} // namespace penstock
