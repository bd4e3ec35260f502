#pragma once

#include "core/project/project.h"
#include "monitor/errands.h"
#include "monitor/raising/alert_book.h"

namespace penstock {

/// Takes pending messages to their channels, at least once each, by one courier a channel at a time.
///
/// A courier holds the lock on its channel's receipt file, and writes there how it went. So it may outlive
/// the process that sent it, and whichever process comes next records the delivery instead of repeating it.
class Outbox {
public:
    /// The references must outlive it.
    Outbox(const Project& project, State& state, Errands& errands, Path courier)
        : m_project(project), m_state(state), m_errands(errands), m_courier(std::move(courier)) {}

    struct Outlook {
        Instant next = Instant::max(); ///< When to call again, besides when an errand ends.
        bool isBusy = false;           ///< Whether anything is pending that has not failed since `tryAfresh`.
    };
    /// Makes its own commits.
    Result<Outlook> step(Instant now);
    /// Lifts the back-off once, as after an edit to the channels.
    void tryAfresh(Instant now) { m_freshSince = now; }

    /// Sends the heartbeat if one is due, and gives when the next is.
    Instant beat(Instant now);

private:
    Result<Instant> serve(const std::string& channel, Instant now);
    Result<void> record(const std::string& channel, std::span<Message> messages, const Descriptor& file,
                        Instant now);
    Result<void> send(const Setting& channel, std::span<Message> messages, const Descriptor& file,
                      Instant now);
    Errands::Order orderFor(const Setting& channel, const Notification& notification,
                            const std::string& ticket) const;

    const Project& m_project;
    State& m_state;
    Errands& m_errands;
    Path m_courier;
    Instant m_freshSince;
    Instant m_lastBeat;
};

/// The name of the heartbeat's errand.
constexpr auto heartbeatErrand = "heartbeat";

} // namespace penstock
