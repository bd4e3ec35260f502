#include "monitor/raising/standing_alerts.h"

#include <set>

namespace penstock {

std::optional<Alert> Crash::alertAt(Instant now, Labels labels, std::string_view title) const {
    // Long enough for the alert to be sent, and for one that keeps crashing to stay one alert.
    constexpr std::chrono::minutes probation(1);
    if (now - when >= probation) {
        return std::nullopt;
    }
    Alert alert =
        Alert::of(AlertKind::ServiceDown, std::move(labels), fmt::format("{} ended: {}", title, how));
    alert.details = "The daemon starts it again. Its last words are in the daemon's log.";
    return alert;
}

Result<void> StandingAlerts::keep(AlertBook& book, State& state, const std::vector<Alert>& due,
                                  std::string basis, const IsOver& isOver, const std::string& resolution) {
    std::set<std::string> identities;
    for (const Alert& alert : due) {
        basis += *identities.insert(alert.identity()).first;
    }
    if (std::exchange(m_basis, basis) == basis) {
        return {};
    }
    for (Alert& alert : TRY(state.alerts().firingFor("", ""))) {
        if (!identities.contains(alert.identity()) && isOver(alert)) {
            TRY(book.resolve(std::move(alert), resolution));
        }
    }
    for (const Alert& alert : due) {
        TRY(book.raise(alert));
    }
    return {};
}

} // namespace penstock
