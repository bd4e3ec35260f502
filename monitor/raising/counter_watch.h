#pragma once

#include "core/model/json.h"
#include "monitor/raising/standing_alerts.h"

namespace penstock {

/// What the daemon's tailer of a counter tells every second.
struct CounterReport {
    std::optional<JsonObject> status{}; ///< The counter's answer to `status`, unless asking failed.
    std::string failure{};
    bool isUnreachable = false;
    std::string refusal{}; ///< Why it stands by, if another tailer has its stream.
};

/// Keeps the last report on each counter, and the alerts in step with them.
class CounterWatch {
public:
    enum class Condition { Starting, Counting, Standby, Unreachable, Down };

    struct Standing {
        Condition condition = Condition::Starting;
        std::string trouble{}; ///< What is behind the last three conditions.
        JsonObject status{};   ///< The last that could be read.
        bool isStatusCurrent = false;
        Instant heard;
        Instant since; ///< Of the condition.
        std::optional<Crash> crash{};
    };

    const std::map<std::string, Standing>& counters() const { return m_counters; }

    /// It is in the project, and should report from now on. News of any other is ignored.
    void expect(const std::string& name, Instant now);
    void hear(const std::string& name, CounterReport report, Instant now);
    void noteCrash(const std::string& name, const std::string& how, Instant now);
    /// It has left the project, and its alerts end with it.
    void noteLeaving(const std::string& name) { m_counters.erase(name); }

    /// Call it every few seconds. After its transaction has failed, call `forgetAlerts`.
    Result<void> step(AlertBook& book, State& state);
    void forgetAlerts() { m_alerts.forget(); }

private:
    bool isKnownToBeOver(const Alert& alert) const;

    std::map<std::string, Standing> m_counters;
    StandingAlerts m_alerts;
    // The problems' texts change with every report, and each change of an alert is a write and an event.
    std::string m_texts;
    Instant m_textsTaken;
};

constexpr auto namesOf(CounterWatch::Condition /*tag*/) {
    return std::to_array<std::string_view>({"starting", "counting", "standby", "unreachable", "down"});
}

} // namespace penstock
