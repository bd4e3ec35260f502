#pragma once

#include "core/net/event_loop.h"
#include "monitor/errands.h"

namespace penstock {

/// The longest that a child is given to end, before it is killed.
constexpr std::chrono::seconds childStopTime(11);

/// Keeps the daemon's long-lived children running: one that ends is started again, after a pause that grows.
/// They write to the daemon's log.
class Supervisor {
public:
    struct Child {
        std::string title;                  ///< For the log.
        std::vector<std::string> arguments; ///< Of `penstock`. `--supervisor PID` is added.
        std::string version{};              ///< When it changes, the child is restarted at once.
        /// Told how it ended, unless it was asked to.
        std::function<void(const std::string& how)> onCrash;
    };

    /// `onNews` is called when a child has ended.
    Supervisor(EventLoop& loop, const Path& folder, std::function<void()> onNews);

    /// These two may be repeated.
    void keep(const std::string& name, Child child);
    void dismiss(const std::string& name);
    /// Ends them all, and waits.
    void stop();

private:
    struct Ward {
        Child child;
        bool isWanted = true;
        bool wasAskedToEnd = false;
        Duration pause{};
        std::chrono::steady_clock::time_point restsUntil{};
    };

    void askToEnd(const std::string& name, Ward& ward);
    void noteEnd(Ward& ward, const Errands::Ending& ending);
    void collect();
    void startThoseDue();

    std::function<void()> m_onNews;
    Errands m_errands;
    Timer m_timer;
    std::map<std::string, Ward> m_wards;
};

/// For a child, once it has captured the stop signals: it gets SIGTERM when that daemon ends, however it
/// does.
Result<void> attachToSupervisor(pid_t supervisor);

/// `penstock` with these arguments, in this process's environment.
Command ownCommand(std::vector<std::string> arguments);

} // namespace penstock
