#include "monitor/raising/watcher.h"

#include "core/model/run_json.h"
#include "core/model/secret_mask.h"
#include "scheduler/process/command.h"

namespace penstock {
namespace {

using namespace std::chrono_literals;

/// A run's event gives a record without a name.
TaskRecord recordOf(const Json& event) {
    const auto timeAt = [&](std::string_view key) {
        const auto time = parseInstant(stringOrEmpty(event, key));
        return time ? std::optional(*time) : std::nullopt;
    };
    const auto state = enumAt<TaskState>(event, "state");
    return {.name = stringOrEmpty(event, "task"),
            .state = state,
            .attempts = numberAt<int>(event, "attempts").value_or(0),
            .started = timeAt("started"),
            .ended = timeAt("ended"),
            .mark = event.as_object().contains("marked") ? std::optional(state) : std::nullopt,
            .report = reportFromJson(event)};
}

bool isStillInProject(const Alert& alert, const Roster& roster) {
    const auto entry = roster.entries().find(alert.label("pipeline"));
    if (entry == roster.entries().end() || !entry->second.pipeline) {
        return entry != roster.entries().end();
    }
    const Pipeline& pipeline = *entry->second.pipeline;
    const auto task = std::ranges::find(pipeline.tasks(), alert.label("task"), &TaskSpec::name);
    if (alert.kind() == AlertKind::DeadlineMissed || alert.kind() == AlertKind::DeadlineAtRisk) {
        return task != pipeline.tasks().end() ? task->deadline.has_value()
                                              : pipeline.deadline && !alert.labels.contains("task");
    }
    return task != pipeline.tasks().end() || !alert.labels.contains("task");
}

} // namespace

Result<void> Watcher::step(AlertBook& book) {
    constexpr std::int64_t mostAtOnce = 2000;
    const auto stored = TRY(m_state.alerts().cursor());
    const auto events = TRY(m_state.journal().eventsAfter(std::max(m_cursor, stored), mostAtOnce));
    const auto anyOf = [&](std::string_view kind) {
        return std::ranges::contains(events, kind, &Event::kind);
    };
    m_sawProjectChange = !m_dependencies || anyOf("project");
    m_sawAlertsChange = m_sawProjectChange || anyOf("audit") || anyOf("alert");
    if (m_sawProjectChange) {
        m_dependencies.emplace(m_state, m_scheduler);
    }

    Moment moment{book,
                  {m_project, m_state, m_scheduler, *m_dependencies, book},
                  {m_state, m_scheduler, *m_dependencies, book}};
    for (const Event& event : events) {
        TRY(take(event, moment));
        m_cursor = event.id;
    }
    if (m_sawProjectChange && m_scheduler.isDaemon()) {
        TRY(reviewProject(moment));
    }

    // A deadline is not judged while the event that meets it may be unread.
    const bool isBehind = std::ssize(events) == mostAtOnce;
    if (m_sawProjectChange || anyOf("run") || anyOf("skipped") || anyOf("audit")) {
        m_nextLook = std::min(m_nextLook, book.now() + (m_sawProjectChange ? 0ms : 100ms));
    }
    if (!isBehind && m_nextLook <= book.now()) {
        const auto isOver = [&](const auto& entry) { return !m_scheduler.plan().has(entry.first); };
        std::erase_if(m_usual, isOver);
        std::erase_if(m_wellKnown, isOver);
        Forecaster forecaster(m_state, m_scheduler, m_usual, book.now());
        m_nextLook = TRY(expectSlotsWithoutRuns(moment));
        m_nextLook = std::min(m_nextLook, TRY(moment.deadlines.look(forecaster)));
        m_nextLook = std::min(m_nextLook, TRY(lookForSlowTasks(moment)));
    }
    m_wake = isBehind ? book.now() : m_nextLook;

    // Most steps change nothing, and so cost no flush to disk.
    const bool mustSave =
        book.hasChanged() || moment.deadlines.hasChanged() || m_cursor - stored >= mostAtOnce;
    return mustSave && m_cursor > stored ? m_state.alerts().moveCursor(m_cursor) : Result<void>();
}

Result<void> Watcher::take(const Event& event, Moment& moment) {
    if (event.kind == "skipped") {
        return TRY(readJson(event.json, [&](const Json& json) { return takeSkipped(json, moment); }));
    }
    if (event.kind == "run" || event.kind == "task") {
        return TRY(readJson(event.json, [&](const Json& json) { return takeRunOrTask(json, moment); }));
    }
    return {};
}

Result<void> Watcher::takeRunOrTask(const Json& event, Moment& moment) {
    const TaskRecord record = recordOf(event);
    const bool isNewRun = record.name.empty() && record.state == TaskState::Waiting && !record.started;
    if (!isNewRun && !hasEnded(record.state)) {
        return {};
    }
    const auto [known, isNew] = moment.runs.try_emplace(event.at("run").as_int64());
    if (auto found = isNew ? m_state.runs().outline(known->first) : Failure(Error{Error::Kind::NotFound, {}});
        found || found.error().kind != Error::Kind::NotFound) {
        known->second = TRY(std::move(found));
    }
    if (!known->second) {
        return {};
    }
    const RunRecord& run = *known->second;
    if (isNewRun) {
        return moment.deadlines.expect(run);
    }

    const bool isDone = record.state == TaskState::Succeeded || record.state == TaskState::Skipped;
    if (isDone) {
        TRY(moment.deadlines.meet(run.context, record.name, record.ended.value_or(moment.book.now())));
    } else if (record.name.empty() && run.trigger == Trigger::Hand &&
               (run.isAttached || record.state == TaskState::Cancelled)) {
        TRY(moment.deadlines.forget(run.context));
    }
    return isDone || !record.name.empty() ? moment.tasks.takeEnding(run.context, record) : Result<void>();
}

Result<void> Watcher::takeSkipped(const Json& event, Moment& moment) {
    const std::string name = stringAt(event, "pipeline");
    const auto pipeline = m_scheduler.pipeline(name);
    if (!pipeline || event.at("by_operator").as_bool()) {
        return {};
    }
    const std::string first = stringAt(event, "first");
    const std::string last = stringAt(event, "last");
    TRY(moment.deadlines.expect(name, TRY(parseInstant(first))));
    TRY(moment.deadlines.expect(name, TRY(parseInstant(last))));

    const RunContext newest = (*pipeline)->runFor(TRY(parseInstant(last)));
    const Json& count = event.at("count");
    Alert alert = alertAbout(AlertKind::SlotsSkipped, **pipeline, {}, newest.stamp(),
                             fmt::format("{} skipped {}: {}", name,
                                         count.is_null() ? "many slots" : counted(count.as_int64(), "slot"),
                                         stringAt(event, "reason")));
    alert.details = fmt::format(
        "From {} to {}\nTo run them: penstock backfill {} --from {} --to {} --only missing", first, last,
        name, formatDate((*pipeline)->runFor(TRY(parseInstant(first))).date), formatDate(newest.date));
    alert.expires = moment.book.now() + 1h;
    TRY(moment.book.raise(std::move(alert)));
    return {};
}

Result<void> Watcher::reviewProject(Moment& moment) {
    std::map<std::string, std::vector<std::string>> problemsByFile;
    SecretMask mask(secretTexts(m_project.secrets(), m_project.settings()));
    for (const Problem& problem : m_project.allProblems()) {
        problemsByFile[problem.file].push_back(mask.apply(problem.text()));
    }
    for (auto& [file, problems] : problemsByFile) {
        Alert alert = Alert::of(
            AlertKind::ProjectBroken, {{"file", validUtf8(file)}},
            fmt::format("{} has {}: {}", file, counted(std::ssize(problems), "mistake"), problems.front()));
        problems.resize(std::min<std::size_t>(problems.size(), 10));
        alert.details = join(problems, "\n") + "\nIts last good version, if any, stays in use";
        TRY(moment.book.raise(std::move(alert)));
    }

    for (Alert& alert : TRY(m_state.alerts().list(true))) {
        if (alert.kind() == AlertKind::ProjectBroken && !problemsByFile.contains(alert.label("file"))) {
            TRY(moment.book.resolve(std::move(alert), "the file has no mistakes now"));
        } else if (moment.deadlines.isMoved(alert)) {
            TRY(moment.book.resolve(std::move(alert), "the deadline was moved"));
        } else if (alert.labels.contains("pipeline") && !isStillInProject(alert, m_scheduler.roster())) {
            TRY(moment.book.resolve(std::move(alert), "what it was about is no longer in the project"));
        }
    }
    // A deadline may be new to a run that is under way.
    for (const RunRecord& run : TRY(m_state.runs().unfinished())) {
        TRY(moment.deadlines.expect(run));
    }
    return {};
}

// The slots of a pipeline that is paused, or held up by an earlier run, come and go without any event.
Result<Instant> Watcher::expectSlotsWithoutRuns(Moment& moment) {
    const Instant now = moment.book.now();
    Instant next = Instant::max();
    for (const auto& [name, entry] : m_scheduler.roster().entries()) {
        if (!m_scheduler.isDaemon() || !entry.nextSlot || !moment.deadlines.hasAny(name)) {
            continue;
        }
        const Timetable& timetable = *entry.pipeline->timetable;
        if (const auto slot = timetable.last(*entry.nextSlot - 1ms, now);
            slot && std::exchange(m_lastExpected[name], *slot) != slot) {
            TRY(moment.deadlines.expect(name, *slot));
        }
        next = std::min(next, *entry.nextSlot > now ? *entry.nextSlot
                                                    : timetable.next(now).value_or(Instant::max()));
    }
    return next;
}

Result<Instant> Watcher::lookForSlowTasks(Moment& moment) {
    constexpr std::size_t fewestRuns = 3;
    const Instant now = moment.book.now();
    const Duration least = SlowLimit::of(m_project.settings()).least;
    Instant next = Instant::max();
    for (const RunId id : m_scheduler.plan().runIds()) {
        const RunRecord& run = m_scheduler.plan().run(id);
        const Instant soonest = run.started.value_or(now) + least;
        next = std::min(next, soonest > now ? soonest : now + std::clamp<Duration>(least / 20, 500ms, 15s));
        if (soonest <= now) {
            if (!m_wellKnown.contains(id)) {
                m_wellKnown[id] = TRY(m_state.runs().usualDurations(run.context.pipeline, fewestRuns));
            }
            TRY(moment.tasks.raiseSlow(id, m_wellKnown[id]));
        }
    }
    return next;
}

} // namespace penstock
