#include "monitor/raising/task_alerts.h"

#include "scheduler/process/attempt_files.h"

namespace penstock {
namespace {

bool hasVerdict(const TaskRecord& task, Verdict verdict) {
    return std::ranges::any_of(task.report.rules,
                               [&](const RuleResult& rule) { return rule.reading.verdict == verdict; });
}

Alert alertOfTask(AlertKind kind, const Pipeline& pipeline, const RunContext& run, const TaskRecord& task,
                  std::string_view what) {
    Alert alert =
        alertAbout(kind, pipeline, task.name, run.stamp(),
                   fmt::format("{} of {} for {} {}", task.name, run.pipeline, formatDate(run.date), what));
    alert.facts["run"] = std::to_string(run.id);
    alert.details = fmt::format("Run {}, attempt {}", run.id, task.attempts);
    return alert;
}

// An error's message may quote a row.
void listBrokenRules(const TaskRecord& task, Alert& alert) {
    constexpr int mostListed = 20;
    int count = 0;
    for (const RuleResult& rule : task.report.rules) {
        const Reading& reading = rule.reading;
        if (reading.verdict >= Verdict::Warn && reading.verdict != Verdict::Error && ++count <= mostListed) {
            alert.details += fmt::format("\n{}: {}: {}", nameOf(reading.verdict), printable(reading.name),
                                         shortened(reading.message, 600));
        }
    }
    alert.details += count > mostListed ? fmt::format("\nand {} more", count - mostListed) : "";
}

} // namespace

Alert alertAbout(AlertKind kind, const Pipeline& pipeline, std::string_view task, const RunStamp& stamp,
                 std::string summary) {
    Labels labels{{"pipeline", pipeline.name}};
    for (const Setting& label : pipeline.file->contents["labels"].children) {
        labels[label.key] = label.text;
    }
    if (!task.empty()) {
        labels["task"] = task;
    }
    const bool leavesGap = kind == AlertKind::TaskFailed || kind == AlertKind::QualityFailed ||
                           kind == AlertKind::DeadlineMissed || kind == AlertKind::DeadlineAtRisk;
    if (leavesGap && pipeline.everyDateMatters()) {
        labels["date"] = formatDate(stamp.date);
    }
    Alert alert = Alert::of(kind, std::move(labels), std::move(summary));
    alert.stamp = stamp;
    return alert;
}

bool makesUpFor(const RunContext& run, const RunStamp& slot, bool everyDateMatters) {
    return run.date == slot.date ? run.byHand || run.slot >= slot.slot
                                 : run.date > slot.date && !everyDateMatters;
}

Result<const TaskAlerts::Run*> TaskAlerts::runOf(RunId id) {
    if (!m_runs.contains(id)) {
        RunRecord record = TRY(m_state.runs().find(id));
        PipelinePtr pipeline = TRY(m_scheduler.pipelineOf(record));
        Run& run = m_runs[id] = {std::move(record), std::move(pipeline)};
        for (const TaskRecord& task : run.record.tasks) {
            run.positions.emplace(task.name, run.positions.size());
        }
    }
    return &m_runs[id];
}

Result<void> TaskAlerts::takeEnding(const RunContext& run, const TaskRecord& task) {
    TRY(resolveBy(run, task));
    const bool isWarned = task.state == TaskState::Succeeded && hasVerdict(task, Verdict::Warn);
    const bool isTrouble =
        task.state == TaskState::Failed || isWarned || (task.state == TaskState::Skipped && task.started);
    if (!isTrouble || task.mark) {
        return {};
    }
    const Run& found = *TRY(runOf(run.id));
    // A retry since then may have taken a file without this task.
    if (!found.positions.contains(task.name)) {
        return {};
    }
    if (!isWarned) {
        return task.state == TaskState::Failed ? raiseFailure(found, task) : raiseSkippedWrite(found, task);
    }
    Alert alert =
        alertOfTask(AlertKind::QualityWarning, *found.pipeline, run, task, "warns: " + task.report.message);
    listBrokenRules(task, alert);
    TRY(m_book.raise(std::move(alert)));
    return {};
}

Result<void> TaskAlerts::resolveBy(const RunContext& run, const TaskRecord& task) {
    const bool isDone = task.state == TaskState::Succeeded || task.state == TaskState::Skipped;
    for (Alert& alert : TRY(m_state.alerts().firingFor(run.pipeline, task.name))) {
        const AlertKind kind = alert.kind();
        const bool isRaisedAgain =
            !task.mark && ((kind == AlertKind::QualityWarning && hasVerdict(task, Verdict::Warn)) ||
                           (kind == AlertKind::WriteSkipped && task.state == TaskState::Skipped));
        const bool isOver = kind == AlertKind::TaskSlow
                                ? alert.facts["run"] == std::to_string(run.id)
                                : isDone && !isRaisedAgain && !alert.expires && alert.stamp &&
                                      makesUpFor(run, *alert.stamp, alert.labels.contains("date"));
        if (isOver) {
            TRY(m_book.resolve(std::move(alert), fmt::format("{}{} in run {}", task.mark ? "marked " : "",
                                                             nameOf(task.state), run.id)));
        }
    }
    return {};
}

Result<void> TaskAlerts::raiseFailure(const Run& run, const TaskRecord& task) {
    const RunContext& context = run.record.context;
    const std::size_t position = run.positions.at(task.name);
    const TaskSpec& spec = run.pipeline->tasks()[position];
    const bool isGate = hasVerdict(task, Verdict::Fail) || hasVerdict(task, Verdict::NoData);
    const std::string& cause = task.report.redacted.empty() ? task.report.message : task.report.redacted;

    Alert alert = alertOfTask(isGate ? AlertKind::QualityFailed : AlertKind::TaskFailed, *run.pipeline,
                              context, task, "failed: " + cause);
    listBrokenRules(task, alert);
    TRY(m_dependencies.impactOf(*run.pipeline, context, {position})).describeIn(alert);
    alert.facts["retry"] = retryCommandFor(*run.pipeline, run.record, position);
    alert.details += fmt::format("\nRetry: {}\nLog: penstock logs {} {} --run {}", alert.facts["retry"],
                                 context.pipeline, shellWord(task.name), context.id);
    // A worker's log may quote rows.
    const std::string log =
        spec.isCommand() ? AttemptFiles(m_project.settings().layout(), {context.id, task.name, task.attempts})
                               .endOfLog(10, 1000)
                         : "";
    alert.details += log.empty() ? "" : "\nThe log ends:\n  " + replaceAll(log, "\n", "\n  ");
    alert.cause = TRY(m_dependencies.failureBehind(spec, context));

    // A wait for the day before can trace back to this same task's earlier alert.
    if (const auto firing = TRY(m_state.alerts().firingLike(alert)); firing && firing->id == alert.cause) {
        alert.cause = 0;
    }
    TRY(m_book.raise(std::move(alert)));
    return {};
}

// It is in order for an older run to be skipped. The newest is only if something was written ahead of its
// time.
Result<void> TaskAlerts::raiseSkippedWrite(const Run& run, const TaskRecord& task) {
    const RunContext& context = run.record.context;
    const std::size_t position = run.positions.at(task.name);
    const auto& timetable = run.pipeline->timetable;
    const bool isNewest =
        run.record.trigger == Trigger::Schedule
            ? context.slot >= timetable->last(context.slot, run.record.created).value_or(context.slot)
            : context.date >= run.pipeline->runFor(run.record.created).date;
    if (!isNewest || run.record.trigger == Trigger::Backfill || run.pipeline->tasks()[position].isWait()) {
        return {};
    }
    Alert alert = alertOfTask(AlertKind::WriteSkipped, *run.pipeline, context, task,
                              "wrote nothing: " + task.report.message);
    TRY(m_dependencies.impactOf(*run.pipeline, context, {position})).describeIn(alert);
    TRY(m_book.raise(std::move(alert)));
    return {};
}

Result<void> TaskAlerts::raiseSlow(RunId id, const Durations& usual) {
    const RunRecord& run = m_scheduler.plan().run(id);
    const Pipeline& pipeline = *m_scheduler.plan().pipeline(id);
    const SlowLimit limit = SlowLimit::of(m_project.settings());
    for (std::size_t position = 0; position < run.tasks.size(); ++position) {
        const TaskRecord& task = run.tasks[position];
        const auto past = task.state == TaskState::Running ? usual.find(task.name) : usual.end();
        if (past == usual.end()) {
            continue;
        }
        const Duration longest =
            std::max(std::chrono::ceil<Duration>(past->second * limit.times), past->second + limit.least);
        if (m_book.now() - task.started.value_or(m_book.now()) <= longest) {
            continue;
        }
        Alert alert = alertOfTask(AlertKind::TaskSlow, pipeline, run.context, task,
                                  fmt::format("has run for over {}, and usually takes {}",
                                              formatDuration(longest), formatDuration(past->second)));
        if (!TRY(m_state.alerts().firingLike(alert))) {
            TRY(m_dependencies.impactOf(pipeline, run.context, {position})).describeIn(alert);
            TRY(m_book.raise(std::move(alert)));
        }
    }
    return {};
}

SlowLimit SlowLimit::of(const ProjectSettings& project) {
    const Setting& slow = project.file()["alerts"]["slow"];
    return {std::min(parseNumber<double>(slow["times"].text).value_or(3), 1e6),
            slow["min"].duration().value_or(std::chrono::minutes(5))};
}

} // namespace penstock
