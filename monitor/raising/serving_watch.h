#pragma once

#include "core/model/serving_report.h"
#include "monitor/raising/standing_alerts.h"

#include <set>

namespace penstock {

/// The name of the serving process that the daemon runs itself.
constexpr std::string_view supervisedProcess = "daemon";

/// Keeps the last report of each serving process, and the alerts in step with them.
class ServingWatch {
public:
    struct Process {
        std::string url;
        ServingReport report;
        Instant heard;
        bool isSilent = false;
        std::optional<Crash> crash{};
    };

    const std::map<std::string, Process>& processes() const { return m_processes; }

    void hear(const std::string& name, std::string url, ServingReport report, Instant now);
    void noteCrash(const std::string& name, std::string how, Instant now);
    /// It ended on purpose, and its alerts end with it.
    void noteLeaving(const std::string& name);

    /// Call it every few seconds. After its transaction has failed, call `forgetAlerts`.
    Result<void> step(AlertBook& book, State& state);
    void forgetAlerts() { m_alerts.forget(); }

private:
    std::vector<Alert> dueAlerts(Instant now);
    bool isKnownToBeOver(const Alert& alert) const;

    std::map<std::string, Process> m_processes;
    std::set<std::string> m_left;
    StandingAlerts m_alerts;
};

} // namespace penstock
