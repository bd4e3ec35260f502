#include "monitor/raising/counter_watch.h"

namespace penstock {
namespace {

using namespace std::chrono_literals;
using Standing = CounterWatch::Standing;
using enum CounterWatch::Condition;

void enter(Standing& standing, CounterWatch::Condition condition, std::string trouble, Instant now) {
    standing.since = std::exchange(standing.condition, condition) == condition ? standing.since : now;
    standing.trouble = std::move(trouble);
}

void addOwnAlerts(const std::string& name, const Standing& standing, Instant now,
                  std::vector<Alert>& alerts) {
    // A failover, or a tailer that is just ending, is no reason to wake anyone.
    constexpr auto grace = 5s;
    const Labels labels{{"counter", name}};
    const auto crash =
        standing.crash ? standing.crash->alertAt(now, labels, "the tailer of " + name) : std::nullopt;
    const auto add = [&](AlertKind kind, std::string summary, std::string_view advice) {
        if (now - standing.since >= grace) {
            alerts.push_back(Alert::of(kind, labels, std::move(summary)));
            alerts.back().details = fmt::format("{}\n{}", standing.trouble, advice);
        }
    };
    if (standing.condition == Unreachable) {
        add(AlertKind::StoreUnreachable, fmt::format("the store of the counter {} does not answer", name),
            "Events wait in their logs, and are counted once it is back.");
    }
    if (crash) {
        alerts.push_back(*crash);
    } else if (standing.condition == Down) {
        add(AlertKind::ServiceDown, fmt::format("the tailer of {} is not working", name),
            "See the daemon's log.");
    } else if (standing.condition == Standby) {
        add(AlertKind::ServiceDown, fmt::format("the daemon's tailer of {} was refused, and stands by", name),
            "It tries again once no other tailer moves its stream. Each host needs a tailer's name of its "
            "own.");
    }
}

void addProblems(const std::string& name, const Standing& standing, std::vector<Alert>& alerts) {
    const Json* problems = standing.status.if_contains("problems");
    if (problems == nullptr || !problems->is_array()) {
        return;
    }
    for (const Json& problem : problems->get_array()) {
        Labels labels{{"counter", name}};
        if (const std::string tailer = stringOrEmpty(problem, "tailer"); !tailer.empty()) {
            labels["tailer"] = tailer;
        }
        if (const auto kind = fromName<AlertKind>(stringOrEmpty(problem, "alertname"))) {
            alerts.push_back(Alert::of(*kind, std::move(labels), stringOrEmpty(problem, "summary")));
            alerts.back().details = stringOrEmpty(problem, "details");
        }
    }
}

} // namespace

void CounterWatch::expect(const std::string& name, Instant now) {
    m_counters.try_emplace(name, Standing{.heard = now, .since = now});
}

void CounterWatch::hear(const std::string& name, CounterReport report, Instant now) {
    const auto found = m_counters.find(name);
    if (found == m_counters.end()) {
        return;
    }
    Standing& standing = found->second;
    standing.heard = now;
    standing.isStatusCurrent = report.status.has_value();
    if (report.status) {
        standing.status = std::move(*report.status);
        const Condition condition = report.refusal.empty() ? Counting : Standby;
        enter(standing, condition, std::move(report.refusal), now);
    } else {
        enter(standing, report.isUnreachable ? Unreachable : Down, std::move(report.failure), now);
    }
}

void CounterWatch::noteCrash(const std::string& name, const std::string& how, Instant now) {
    if (const auto found = m_counters.find(name); found != m_counters.end()) {
        found->second.crash = {now, how};
        found->second.heard = now;
        found->second.isStatusCurrent = false;
        enter(found->second, Down, "its process ended: " + how, now);
    }
}

// What the daemon's forerunner raised, or what was raised before an outage, stays until the store says more.
bool CounterWatch::isKnownToBeOver(const Alert& alert) const {
    if (!alert.labels.contains("counter")) {
        return false;
    }
    const auto found = m_counters.find(alert.label("counter"));
    if (found == m_counters.end()) {
        return true;
    }
    const Condition condition = found->second.condition;
    return alert.kind() == AlertKind::ServiceDown ? condition == Counting || condition == Unreachable
                                                  : found->second.isStatusCurrent;
}

Result<void> CounterWatch::step(AlertBook& book, State& state) {
    constexpr auto longestSilence = 30s;
    const Instant now = book.now();
    std::vector<Alert> due;
    std::string basis;
    for (auto& [name, standing] : m_counters) {
        if (now - standing.heard > longestSilence) {
            standing.isStatusCurrent = false;
            enter(standing, Down, "its process has stopped reporting", now);
        }
        addOwnAlerts(name, standing, now, due);
        addProblems(name, standing, due);
        basis += fmt::format("{} {} {};", name, nameOf(standing.condition), standing.isStatusCurrent);
    }
    if (std::chrono::abs(now - m_textsTaken) > 30s) {
        m_textsTaken = now;
        m_texts.clear();
        for (const Alert& alert : due) {
            m_texts += alert.summary;
        }
    }
    return m_alerts.keep(book, state, due, basis + m_texts,
                         std::bind_front(&CounterWatch::isKnownToBeOver, this),
                         "the counter no longer reports it");
}

} // namespace penstock
