#include "monitor/raising/serving_watch.h"

#include <algorithm>

namespace penstock {

using namespace std::chrono_literals;

void ServingWatch::hear(const std::string& name, std::string url, ServingReport report, Instant now) {
    Process& process = m_processes[name];
    process = {std::move(url), std::move(report), now, false, std::move(process.crash)};
    m_left.erase(name);
}

void ServingWatch::noteCrash(const std::string& name, std::string how, Instant now) {
    Process& process = m_processes[name];
    process.heard = now;
    process.isSilent = true;
    process.crash = {now, std::move(how)};
    m_left.erase(name);
}

void ServingWatch::noteLeaving(const std::string& name) {
    m_processes.erase(name);
    m_left.insert(name);
}

std::vector<Alert> ServingWatch::dueAlerts(Instant now) {
    constexpr auto longestSilence = 20s;
    // The alert stays until the process is back, or someone resolves it.
    std::erase_if(m_processes, [&](const auto& entry) { return now - entry.second.heard > 1h; });
    std::vector<Alert> alerts;
    for (auto& [name, process] : m_processes) {
        process.isSilent = process.isSilent || now - process.heard > longestSilence;
        if (const auto crash = process.crash
                                   ? process.crash->alertAt(now, {{"process", name}}, "the serving process")
                                   : std::nullopt) {
            alerts.push_back(*crash);
        } else if (process.isSilent) {
            alerts.push_back(Alert::of(AlertKind::ServiceDown, {{"process", name}},
                                       fmt::format("the serving process {} has stopped reporting", name)));
        }
        for (const ServingProblem& problem : process.report.problems) {
            alerts.push_back(
                Alert::of(problem.kind, {{"process", name}, {"served", problem.table}}, problem.summary));
            alerts.back().details = problem.details;
        }
    }
    return alerts;
}

bool ServingWatch::isKnownToBeOver(const Alert& alert) const {
    if (!alert.labels.contains("process")) {
        return false;
    }
    const auto process = m_processes.find(alert.label("process"));
    if (process == m_processes.end()) {
        return m_left.contains(alert.label("process"));
    }
    // One that has just started has yet to see what its forerunner saw.
    return std::ranges::none_of(process->second.report.tables, [&](const TableReport& table) {
        return table.name == alert.label("served") && table.state != "ok";
    });
}

Result<void> ServingWatch::step(AlertBook& book, State& state) {
    const std::vector<Alert> due = dueAlerts(book.now());
    std::string basis = std::to_string(m_left.size());
    for (const Alert& alert : due) {
        basis += alert.summary;
    }
    for (const auto& [name, process] : m_processes) {
        basis += name;
        for (const TableReport& table : process.report.tables) {
            basis += table.state;
        }
    }
    return m_alerts.keep(book, state, due, std::move(basis),
                         std::bind_front(&ServingWatch::isKnownToBeOver, this),
                         "the serving process no longer reports it");
}

} // namespace penstock
