#pragma once

#include "core/project/project.h"
#include "scheduler/definitions.h"

namespace penstock {

/// The pipelines that can be run, and where each stands in its schedule. Calls that change it write to the
/// state, inside the caller's transaction.
///
/// A pipeline's cursor moves in the same commit as the run or the skip that it accounts for, so no slot is
/// run twice or passed over in silence.
class Roster {
public:
    struct Entry {
        PipelineRecord record;
        PipelinePtr pipeline{}; ///< Null if it has no version without mistakes.
        std::optional<Instant> nextSlot{};
    };
    using IsHeld = std::function<bool(const std::string& pipeline)>;

    /// Only a daemon's follows schedules, and keeps the last good version of a file that has mistakes.
    Roster(State& state, Definitions& definitions, bool isDaemon, Instant awakeSince)
        : m_state(state), m_definitions(definitions), m_isDaemon(isDaemon), m_awakeSince(awakeSince) {}

    /// Reads the state afresh, and brings it in line with the project. Only a daemon's writes.
    Result<void> load(const Project& project, Instant now);
    /// Resuming skips the slots that came meanwhile. The pipeline must be among the entries.
    Result<void> setPaused(const std::string& name, bool isPaused, Instant now);

    /// At most one new run for each pipeline that has a slot due and is not held. Slots that pile up
    /// meanwhile are dealt with by its `missed`.
    Result<std::vector<RunContext>> takeDue(Instant now, const IsHeld& isHeld);
    std::optional<Instant> nextWake(const IsHeld& isHeld) const;

    const std::map<std::string, Entry, std::less<>>& entries() const { return m_entries; }

    /// Those of the last good versions of files that now have mistakes, and so may not show them.
    const std::set<Secret>& oldSecrets() const { return m_oldSecrets; }

private:
    Result<PipelinePtr> restoreLastGood(const std::string& definition, const std::string& name);
    Result<void> follow(const std::string& name, Entry& entry, Instant now);
    Result<void> skipUpTo(const std::string& name, const Timetable& timetable, Instant after, Instant until,
                          std::string reason, bool isByOperator = false);
    Result<void> moveCursor(const std::string& name, Entry& entry, Instant to);

    State& m_state;
    Definitions& m_definitions;
    bool m_isDaemon;
    Instant m_awakeSince;
    std::map<std::string, Entry, std::less<>> m_entries;
    std::set<Secret> m_oldSecrets;
};

JsonObject toJson(const SkippedSlots& slots, const TimeZone& zone);

} // namespace penstock
