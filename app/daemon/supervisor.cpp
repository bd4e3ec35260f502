#include "app/daemon/supervisor.h"

#include "core/model/log.h"
#include "scheduler/process/launcher.h"

#include <csignal>
#include <poll.h>
#include <sys/prctl.h>
#include <unistd.h>

namespace penstock {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

Supervisor::Supervisor(EventLoop& loop, const Path& folder, std::function<void()> onNews)
    : m_onNews(std::move(onNews)), m_errands(folder), m_timer(loop, [this] { collect(); }) {
    loop.watch(m_errands.descriptor(), [this] { collect(); });
}

void Supervisor::keep(const std::string& name, Child child) {
    Ward& ward = m_wards[name];
    if (ward.child.version != child.version) {
        askToEnd(name, ward);
        // The edit may be the cure for its crashes.
        ward.pause = {};
        ward.restsUntil = {};
    }
    ward.child = std::move(child);
    ward.isWanted = true;
    startThoseDue();
}

void Supervisor::dismiss(const std::string& name) {
    if (const auto ward = m_wards.find(name); ward != m_wards.end()) {
        ward->second.isWanted = false;
        askToEnd(name, ward->second);
        startThoseDue();
    }
}

void Supervisor::stop() {
    for (auto& [name, ward] : m_wards) {
        askToEnd(name, ward);
    }
    const auto isAnyRunning = [this] {
        return std::ranges::any_of(m_wards,
                                   [this](const auto& entry) { return m_errands.isRunning(entry.first); });
    };
    for (const auto until = Clock::now() + childStopTime + 1s; isAnyRunning() && Clock::now() < until;) {
        pollfd ended{m_errands.descriptor(), POLLIN, 0};
        ::poll(&ended, 1, 100);
        m_errands.collect(currentInstant());
    }
}

void Supervisor::askToEnd(const std::string& name, Ward& ward) {
    if (m_errands.isRunning(name) && !std::exchange(ward.wasAskedToEnd, true)) {
        m_errands.interrupt(name, currentInstant() + childStopTime);
    }
}

void Supervisor::noteEnd(Ward& ward, const Errands::Ending& ending) {
    if (std::exchange(ward.wasAskedToEnd, false)) {
        return;
    }
    const std::string how = ending.failure.empty() ? "it was told to stop" : ending.failure;
    ward.pause = ending.took > 1min ? 50ms : std::clamp<Duration>(ward.pause * 2, 50ms, 10s);
    ward.restsUntil = Clock::now() + ward.pause;
    log::warning("{} ended ({}), and starts again in {}", ward.child.title, how, formatDuration(ward.pause));
    ward.child.onCrash(how);
}

void Supervisor::collect() {
    for (const auto& [name, ending] : m_errands.collect(currentInstant())) {
        noteEnd(m_wards.at(name), ending);
    }
    startThoseDue();
    m_onNews();
}

void Supervisor::startThoseDue() {
    std::erase_if(m_wards, [this](const auto& entry) {
        return !entry.second.isWanted && !m_errands.isRunning(entry.first);
    });
    auto wake = Clock::time_point::max();
    for (auto& [name, ward] : m_wards) {
        if (!m_errands.isRunning(name) && ward.restsUntil <= Clock::now()) {
            Command command = ownCommand(ward.child.arguments);
            command.arguments.append_range(
                std::array<std::string, 2>{"--supervisor", std::to_string(::getpid())});
            const Errands::Order order{
                .command = std::move(command), .timeout = std::chrono::years(100), .output = STDERR_FILENO};
            if (const auto started = m_errands.start(name, order, currentInstant()); !started) {
                noteEnd(ward, {started.error().message, {}, {}});
            }
        }
        if (!m_errands.isRunning(name)) {
            wake = std::min(wake, ward.restsUntil);
        } else if (ward.wasAskedToEnd) {
            wake = std::min(wake, Clock::now() + 1s);
        }
    }
    if (wake != Clock::time_point::max()) {
        m_timer.start(std::chrono::ceil<Duration>(wake - Clock::now()));
    }
}

Result<void> attachToSupervisor(pid_t supervisor) {
    // Its standard output is the daemon's log.
    ::dup2(STDOUT_FILENO, STDERR_FILENO);
    return ::prctl(PR_SET_PDEATHSIG, SIGTERM) == 0 && ::getppid() == supervisor ? Result<void>()
                                                                                : fail("the daemon has gone");
}

Command ownCommand(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), ownProgram());
    return {std::move(arguments), environmentWithout({})};
}

} // namespace penstock
