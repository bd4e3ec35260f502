#pragma once

#include "monitor/raising/alert_book.h"

// What the watches of long-lived processes share.
namespace penstock {

/// The last time that a child of the daemon ended unasked.
struct Crash {
    Instant when;
    std::string how;

    /// Its `ServiceDown`, for as long as that is due. `title` names the child.
    std::optional<Alert> alertAt(Instant now, Labels labels, std::string_view title) const;
};

/// Alerts that fire for as long as a process reports their cause.
class StandingAlerts {
public:
    using IsOver = std::function<bool(const Alert&)>;

    /// Raises those that are `due`, and resolves any other that `isOver`. It reads nothing while the alerts
    /// due and the `basis`, which sums up all else that matters, stay the same.
    Result<void> keep(AlertBook& book, State& state, const std::vector<Alert>& due, std::string basis,
                      const IsOver& isOver, const std::string& resolution);
    /// Call it after the transaction of `keep` has failed.
    void forget() { m_basis.reset(); }

private:
    std::optional<std::string> m_basis;
};

} // namespace penstock
