#include "monitor/raising/deadlines.h"

#include "monitor/raising/task_alerts.h"

namespace penstock {
namespace {

using namespace std::chrono_literals;

std::string formatTime(Instant instant, const TimeZone& zone) {
    return formatInstant(std::chrono::ceil<std::chrono::seconds>(instant), zone);
}

bool isDone(const TaskRecord& task) {
    return task.state == TaskState::Succeeded || task.state == TaskState::Skipped;
}

} // namespace

const Deadlines::Terms& Deadlines::termsOf(const std::string& pipeline) {
    const auto [terms, isNew] = m_terms.try_emplace(pipeline);
    const auto entry = m_scheduler.roster().entries().find(pipeline);
    if (isNew && entry != m_scheduler.roster().entries().end() && entry->second.pipeline) {
        const PipelinePtr& version = terms->second.pipeline = entry->second.pipeline;
        if (version->deadline) {
            terms->second.byTask.emplace("", *version->deadline);
        }
        for (const TaskSpec& task : version->tasks()) {
            if (task.deadline) {
                terms->second.byTask.emplace(task.name, *task.deadline);
            }
        }
    }
    return terms->second;
}

std::optional<Instant> Deadlines::dueTimeOf(const Promise& promise) {
    const auto& [pipeline, byTask] = termsOf(promise.pipeline);
    const auto found = byTask.find(promise.task);
    return found != byTask.end() ? std::optional(found->second.forSlot(promise.stamp.slot, pipeline->zone))
                                 : std::nullopt;
}

Result<void> Deadlines::add(const RunContext& run, Instant notBefore) {
    for (const auto& [task, deadline] : termsOf(run.pipeline).byTask) {
        if (deadline.forSlot(run.slot, run.zone) >= notBefore) {
            TRY(m_state.alerts().add({run.pipeline, task, run.stamp(), run.id}));
            m_hasChanged = true;
        }
    }
    return {};
}

Result<void> Deadlines::remove(const Promise& promise) {
    m_hasChanged = true;
    return m_state.alerts().remove(promise);
}

Result<void> Deadlines::expect(const RunRecord& run) {
    return run.trigger == Trigger::Backfill
               ? Result<void>()
               : add(run.context, run.trigger == Trigger::Hand
                                      ? std::chrono::floor<std::chrono::seconds>(run.created)
                                      : Instant::min());
}

Result<void> Deadlines::expect(const std::string& pipeline, Instant slot) {
    const PipelinePtr& version = termsOf(pipeline).pipeline;
    return version ? add(version->runFor(slot), Instant::min()) : Result<void>();
}

Result<void> Deadlines::meet(const RunContext& run, const std::string& task, Instant time) {
    for (const Promise& promise : TRY(m_state.alerts().promises(run.pipeline, task))) {
        const auto due = dueTimeOf(promise);
        if (!due || !makesUpFor(run, promise.stamp, termsOf(run.pipeline).pipeline->everyDateMatters())) {
            continue;
        }
        if (time > *due) {
            TRY(raiseMissed(promise, *due, fmt::format("it ended {} late", formatDuration(time - *due))));
        }
        TRY(remove(promise));
    }
    return {};
}

Result<void> Deadlines::forget(const RunContext& run) {
    for (const auto& [task, deadline] : termsOf(run.pipeline).byTask) {
        for (const Promise& promise : TRY(m_state.alerts().promises(run.pipeline, task))) {
            TRY(promise.run == run.id ? remove(promise) : Result<void>());
        }
    }
    for (Alert& alert : TRY(m_state.alerts().firingFor(run.pipeline, std::nullopt))) {
        if (alert.kind() == AlertKind::DeadlineAtRisk && alert.facts["run"] == std::to_string(run.id)) {
            TRY(m_book.resolve(std::move(alert), fmt::format("run {} has ended", run.id)));
        }
    }
    return {};
}

bool Deadlines::isMoved(const Alert& alert) {
    if (!alert.stamp || !alert.facts.contains("deadline")) {
        return false;
    }
    const auto due = dueTimeOf({alert.label("pipeline"), alert.label("task"), *alert.stamp});
    return due > m_book.now() && parseInstant(alert.facts.at("deadline")).value_or(*due) < *due;
}

Result<Instant> Deadlines::look(Forecaster& forecaster) {
    Instant next = Instant::max();
    const auto promises = TRY(m_state.alerts().promises());
    for (const Promise& promise : promises) {
        const auto due = dueTimeOf(promise);
        if (!m_scheduler.isDaemon() && !m_scheduler.plan().has(promise.run)) {
            continue;
        }
        if (!due || *due <= m_book.now()) {
            if (due && !TRY(isMet(promise))) {
                TRY(raiseMissed(promise, *due, TRY(standingOf(promise))));
            }
            TRY(remove(promise));
            continue;
        }
        next = std::min(next, *due);
        const auto run = promise.run == 0 || m_scheduler.plan().has(promise.run)
                             ? Failure(Error{})
                             : m_state.runs().outline(promise.run);
        if (m_scheduler.plan().has(promise.run) || (run && !hasEnded(run->state))) {
            // Many runs are looked at less often, so that this stays a small part of the daemon's work.
            next = std::min(next, m_book.now() + std::max<Duration>(500ms, 5ms * std::ssize(promises)));
            if (const auto expected = TRY(forecaster.endOf(promise.run, promise.task)); expected > due) {
                TRY(raiseAtRisk(promise, *due, *expected));
            }
        }
    }
    return next;
}

// By a run that ended before the promise was made.
Result<bool> Deadlines::isMet(const Promise& promise) {
    constexpr std::int64_t mostRuns = 5;
    const bool everyDateMatters = termsOf(promise.pipeline).pipeline->everyDateMatters();
    for (const auto date : {std::optional(promise.stamp.date), std::optional<Date>()}) {
        for (RunRecord& run :
             TRY(m_state.runs().list({.pipeline = promise.pipeline, .date = date, .limit = mostRuns}))) {
            // A run by hand from before the slot had older data.
            if (!makesUpFor(run.context, promise.stamp, everyDateMatters) ||
                (promise.run != 0 ? run.context.id < promise.run : run.created < promise.stamp.slot)) {
                continue;
            }
            TRY(promise.task.empty() ? Result<void>() : m_state.runs().readTasks(run));
            const auto task = std::ranges::find(run.tasks, promise.task, &TaskRecord::name);
            if (task != run.tasks.end() ? isDone(*task) : run.state == RunState::Succeeded) {
                return true;
            }
        }
    }
    return false;
}

Result<Alert> Deadlines::alertOf(AlertKind kind, const Promise& promise, Instant due,
                                 const std::string& what) {
    const Pipeline& pipeline = *termsOf(promise.pipeline).pipeline;
    Alert alert = alertAbout(kind, pipeline, promise.task, promise.stamp,
                             fmt::format("{}{} for {} {}", promise.task.empty() ? "" : promise.task + " of ",
                                         pipeline.name, formatDate(promise.stamp.date), what));
    alert.facts["deadline"] = formatTime(due, pipeline.zone);
    alert.details = "Slot " + formatInstant(promise.stamp.slot, pipeline.zone);

    std::set<std::string> done;
    if (const auto run = m_state.runs().find(promise.run)) {
        alert.facts["run"] = std::to_string(promise.run);
        alert.details += fmt::format(", run {}", promise.run);
        for (const TaskRecord& task : run->tasks) {
            done.insert(isDone(task) ? task.name : "");
        }
    }
    std::vector<std::size_t> late;
    for (std::size_t task = 0; task < pipeline.tasks().size(); ++task) {
        const std::string& name = pipeline.tasks()[task].name;
        if ((promise.task.empty() || name == promise.task) && !done.contains(name)) {
            late.push_back(task);
        }
    }
    TRY(m_dependencies.impactOf(pipeline, pipeline.runFor(promise.stamp.slot), std::move(late)))
        .describeIn(alert);
    return alert;
}

Result<void> Deadlines::raiseMissed(const Promise& promise, Instant due, const std::string& why) {
    const Pipeline& pipeline = *termsOf(promise.pipeline).pipeline;
    Alert alert =
        TRY(alertOf(AlertKind::DeadlineMissed, promise, due,
                    fmt::format("missed its deadline of {}: {}", formatTime(due, pipeline.zone), why)));
    // A reload makes promises afresh, also one whose alert an operator has closed.
    for (const Alert& closed : TRY(m_state.alerts().endedLike(alert, due))) {
        if (closed.stamp && closed.stamp->slot == promise.stamp.slot) {
            return {};
        }
    }
    const auto id = TRY(m_book.raise(std::move(alert))).id;
    auto warning = TRY(m_state.alerts().firingLike(
        alertAbout(AlertKind::DeadlineAtRisk, pipeline, promise.task, promise.stamp, {})));
    return warning ? m_book.keepQuiet(std::move(*warning), id) : Result<void>();
}

Result<void> Deadlines::raiseAtRisk(const Promise& promise, Instant due, Instant expected) {
    const Pipeline& pipeline = *termsOf(promise.pipeline).pipeline;
    // The expected time of a stuck run moves with the clock, which is not worth a write each time.
    if (auto firing = TRY(m_state.alerts().firingLike(
            alertAbout(AlertKind::DeadlineAtRisk, pipeline, promise.task, promise.stamp, {})));
        firing && firing->stamp->date >= promise.stamp.date &&
        (firing->cause != 0 || firing->stamp->slot != promise.stamp.slot ||
         std::chrono::abs(parseInstant(firing->facts["expected"]).value_or(expected) - expected) < 1min)) {
        return {};
    }
    const std::string standing = TRY(standingOf(promise));
    Alert alert = TRY(
        alertOf(AlertKind::DeadlineAtRisk, promise, due,
                fmt::format("is expected to end at {}, {} after its deadline: {}",
                            formatTime(expected, pipeline.zone), formatDuration(expected - due), standing)));
    alert.facts["expected"] = formatTime(expected, pipeline.zone);
    TRY(m_book.raise(std::move(alert)));
    return {};
}

Result<std::string> Deadlines::standingOf(const Promise& promise) {
    const auto run = m_state.runs().find(promise.run);
    if (!run) {
        return m_scheduler.roster().entries().at(promise.pipeline).record.isPaused ? "the pipeline is paused"
                                                                                   : "its slot has no run";
    }
    if (run->state == RunState::Waiting) {
        return "its run waits for " + m_scheduler.whyWaiting(*run);
    }
    std::vector<std::string> parts;
    const auto reasons = run->state == RunState::Running ? TRY(m_scheduler.whyTasksWait(*run, m_book.now()))
                                                         : std::vector<std::string>(run->tasks.size());
    for (std::size_t position = 0; position < run->tasks.size(); ++position) {
        const TaskRecord& task = run->tasks[position];
        if (task.state == TaskState::Failed || task.state == TaskState::Running) {
            parts.push_back(task.name + (task.state == TaskState::Failed ? " failed" : " is running"));
        } else if (!reasons[position].empty() && (task.started || parts.empty())) {
            parts.push_back(task.name + " waits for " + reasons[position]);
        }
    }
    return parts.empty() ? fmt::format("its run is {}", nameOf(run->state)) : someOf(parts, 3);
}

} // namespace penstock
