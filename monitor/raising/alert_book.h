#pragma once

#include "core/state/state.h"

namespace penstock {

/// Raises and resolves alerts at one moment, inside the caller's transaction. Each change is also an event.
class AlertBook {
public:
    AlertBook(State& state, Instant now) : m_state(state), m_now(now) {}

    Instant now() const { return m_now; }
    bool hasChanged() const { return m_hasChanged; }

    /// Gives the alert as stored. If its like is firing, that one takes the new texts, unless they are about
    /// an earlier run, and is news again only if they are about a later date.
    Result<Alert> raise(Alert alert);
    /// The alerts that it kept quiet are news from now on.
    Result<void> resolve(Alert alert, std::string resolution);
    Result<void> resolveLike(const Alert& alert, std::string resolution);
    Result<void> acknowledge(Alert alert, std::string who);
    Result<void> keepQuiet(Alert alert, std::int64_t cause);

private:
    Result<void> save(Alert& alert);

    State& m_state;
    Instant m_now;
    bool m_hasChanged = false;
};

} // namespace penstock
