#include "scheduler/roster.h"

#include "core/model/log.h"

namespace penstock {
namespace {

using namespace std::chrono_literals;

// Later than this, as after a suspend, a slot counts as missed. A file gone for less, as in a checkout, was
// not removed.
constexpr Duration grace = 1min;

std::string scheduleOf(const Pipeline& pipeline) {
    const Setting& contents = pipeline.file->contents;
    return toText(JsonArray{pipeline.zone.name(), contents["schedule"].text, contents["start_date"].text,
                            contents["end_date"].text, toJson(contents["calendar"])});
}

// A changed schedule starts now, unless the old one shows that slots were being missed: it then takes over
// from the first.
Instant cursorAfterEdit(const Pipeline& old, const Timetable& timetable, Instant cursor, Instant now) {
    const auto missed = old.timetable ? old.timetable->next(cursor) : std::nullopt;
    if (!missed || *missed > now) {
        return std::max(cursor, now);
    }
    // That day keeps its run if the new schedule has it earlier.
    const Date day = dateAt(*missed, old.zone);
    const auto last = timetable.last(std::max(cursor, startOfDay(day, old.zone) - 1ms),
                                     startOfDay(day + 1, old.zone) - 1ms);
    return std::min(*missed, last.value_or(*missed)) - 1ms;
}

} // namespace

JsonObject toJson(const SkippedSlots& slots, const TimeZone& zone) {
    return {{"first", formatInstant(slots.first, zone)},
            {"last", formatInstant(slots.last, zone)},
            {"count", slots.count ? Json(*slots.count) : Json()},
            {"reason", slots.reason}};
}

Result<void> Roster::load(const Project& project, Instant now) {
    auto records = TRY(m_state.pipelines().all());
    for (const auto& [name, pipeline] : project.pipelines()) {
        records.try_emplace(name);
    }
    // Where no daemon has seen a file sound, a run may have.
    for (const std::string& name : project.brokenFiles()) {
        for (const RunRecord& run : TRY(m_state.runs().list({.pipeline = name, .limit = 1}))) {
            TRY(restoreLastGood(run.definition, name));
        }
    }
    m_entries.clear();
    for (auto& [name, before] : records) {
        Entry entry{before};
        const auto sound = project.pipelines().find(name);
        const bool isBroken = sound == project.pipelines().end() &&
                              now - before.removed.value_or(now) <= grace &&
                              !project.problemsOf(name).empty();
        if (sound != project.pipelines().end()) {
            entry.pipeline = sound->second;
        } else if (!isBroken) {
            entry.record.removed = before.removed.value_or(now);
        } else if (PipelinePtr lastGood = TRY(restoreLastGood(before.definition, name)); m_isDaemon) {
            entry.pipeline = std::move(lastGood);
        }
        if (m_isDaemon && entry.pipeline) {
            TRY(follow(name, entry, now));
        }
        if (m_isDaemon && entry.record != before) {
            TRY(m_state.pipelines().save(name, entry.record));
        }
        if (entry.pipeline && entry.pipeline->timetable) {
            entry.nextSlot =
                entry.pipeline->timetable->next(m_isDaemon ? entry.record.cursor.value_or(now) : now);
        }
        if (entry.pipeline || isBroken) {
            m_entries.emplace(name, std::move(entry));
        }
    }
    return {};
}

// Null if there is no definition.
Result<PipelinePtr> Roster::restoreLastGood(const std::string& definition, const std::string& name) {
    PipelinePtr pipeline = definition.empty() ? nullptr : TRY(m_definitions.restore(definition, name));
    if (pipeline) {
        m_oldSecrets.insert(pipeline->file->secrets.begin(), pipeline->file->secrets.end());
        m_oldSecrets.insert(pipeline->project().secrets().begin(), pipeline->project().secrets().end());
    }
    return pipeline;
}

// Brings a pipeline's record in line with its definition.
Result<void> Roster::follow(const std::string& name, Entry& entry, Instant now) {
    PipelineRecord& record = entry.record;
    const Pipeline& pipeline = *entry.pipeline;
    const auto removed = std::exchange(record.removed, std::nullopt);
    if (!pipeline.timetable) {
        record.cursor.reset();
    } else if (!record.cursor) {
        record.cursor = now;
    } else if (removed && now - *removed > grace) {
        const PipelinePtr old = TRY(m_definitions.restore(record.definition, name));
        TRY(skipUpTo(name, old->timetable.value_or(*pipeline.timetable), *record.cursor, now,
                     "the pipeline's file was gone"));
        record.cursor = now;
    } else if (record.definition != pipeline.file->fingerprint) {
        const PipelinePtr old = TRY(m_definitions.restore(record.definition, name));
        if (scheduleOf(*old) != scheduleOf(pipeline)) {
            record.cursor = cursorAfterEdit(*old, *pipeline.timetable, *record.cursor, now);
        }
    }
    if (std::exchange(record.definition, pipeline.file->fingerprint) != pipeline.file->fingerprint) {
        TRY(m_definitions.save(pipeline));
    }
    return {};
}

Result<void> Roster::setPaused(const std::string& name, bool isPaused, Instant now) {
    Entry& entry = m_entries.at(name);
    const bool isResumed = std::exchange(entry.record.isPaused, isPaused) && !isPaused;
    if (!isResumed || !entry.record.cursor) {
        return m_state.pipelines().save(name, entry.record);
    }
    if (entry.pipeline && entry.pipeline->timetable) {
        TRY(skipUpTo(name, *entry.pipeline->timetable, *entry.record.cursor, now, "the pipeline was paused",
                     true));
    }
    return moveCursor(name, entry, now);
}

Result<std::vector<RunContext>> Roster::takeDue(Instant now, const IsHeld& isHeld) {
    std::vector<RunContext> runs;
    for (auto& [name, entry] : m_entries) {
        if (!m_isDaemon || !entry.nextSlot || *entry.nextSlot > now || entry.record.isPaused ||
            isHeld(name)) {
            continue;
        }
        const Pipeline& pipeline = *entry.pipeline;
        const Timetable& timetable = *pipeline.timetable;
        const Instant first = *entry.nextSlot;
        const Instant slot =
            pipeline.missed == Missed::All ? first : timetable.last(first, now).value_or(first);
        const bool isRun = pipeline.missed != Missed::None || (slot >= m_awakeSince && now - slot <= grace);
        const std::string cause = first < m_awakeSince ? "no daemon was running" : "the pipeline was behind";
        TRY(skipUpTo(name, timetable, first - 1ms, isRun ? slot - 1ms : slot,
                     fmt::format("{}, and `missed` is {}", cause, nameOf(pipeline.missed))));
        TRY(moveCursor(name, entry, slot));
        RunContext run = pipeline.runFor(slot);
        // The cursor is behind a slot that was scheduled only if the clock went back.
        if (!isRun || TRY(m_state.runs().hasScheduledRun(name, slot))) {
            continue;
        }
        if (TRY(m_state.runs().isBackfilled(run))) {
            TRY(skipUpTo(name, timetable, slot - 1ms, slot, "a backfill has its run", true));
        } else {
            runs.push_back(std::move(run));
        }
    }
    return runs;
}

std::optional<Instant> Roster::nextWake(const IsHeld& isHeld) const {
    std::optional<Instant> earliest;
    for (const auto& [name, entry] : m_entries) {
        if (m_isDaemon && entry.nextSlot && (!earliest || entry.nextSlot < earliest) &&
            !entry.record.isPaused && !isHeld(name)) {
            earliest = entry.nextSlot;
        }
    }
    return earliest;
}

Result<void> Roster::skipUpTo(const std::string& name, const Timetable& timetable, Instant after,
                              Instant until, std::string reason, bool isByOperator) {
    const auto first = after < until ? timetable.next(after) : std::nullopt;
    if (!first || *first > until) {
        return {};
    }
    constexpr std::int64_t mostCounted = 100'000;
    std::int64_t count = 0;
    for (auto slot = first; slot && *slot <= until && count <= mostCounted; slot = timetable.next(*slot)) {
        ++count;
    }
    const SkippedSlots slots{0, *first, timetable.last(*first, until).value_or(*first),
                             count <= mostCounted ? std::optional(count) : std::nullopt, std::move(reason)};
    log::info("{}: skipped the slots from {} to {}: {}", name, formatInstant(slots.first, timetable.zone),
              formatInstant(slots.last, timetable.zone), slots.reason);
    TRY(m_state.pipelines().addSkipped(name, slots));
    JsonObject event = toJson(slots, timetable.zone);
    event["pipeline"] = name;
    event["by_operator"] = isByOperator;
    return m_state.journal().addEvent("skipped", event);
}

Result<void> Roster::moveCursor(const std::string& name, Entry& entry, Instant to) {
    entry.record.cursor = to;
    entry.nextSlot =
        entry.pipeline && entry.pipeline->timetable ? entry.pipeline->timetable->next(to) : std::nullopt;
    return m_state.pipelines().save(name, entry.record);
}

} // namespace penstock
