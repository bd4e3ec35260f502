#include "monitor/errands.h"

#include "core/model/text.h"
#include "scheduler/process/attempt_ending.h"

#include <csignal>
#include <fcntl.h>
#include <spawn.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>

namespace penstock {
namespace {

std::vector<char*> pointersTo(const std::vector<std::string>& texts) {
    std::vector<char*> pointers;
    for (const std::string& text : texts) {
        pointers.push_back(const_cast<char*>(text.c_str()));
    }
    pointers.push_back(nullptr);
    return pointers;
}

// In a session of its own, so that all of it can be killed, and a terminal's Ctrl-C does not reach it.
Result<pid_t> spawn(const Command& command, const Path& folder, const std::array<int, 3>& streams) {
    posix_spawn_file_actions_t files;
    ::posix_spawn_file_actions_init(&files);
    for (int target = 0; target < 3; ++target) {
        ::posix_spawn_file_actions_adddup2(&files, streams.at(target), target);
    }
    ::posix_spawn_file_actions_addclosefrom_np(&files, 3);
    ::posix_spawn_file_actions_addchdir_np(&files, folder.c_str());

    posix_spawnattr_t attributes;
    ::posix_spawnattr_init(&attributes);
    sigset_t signals;
    ::sigemptyset(&signals);
    ::posix_spawnattr_setsigmask(&attributes, &signals);
    ::sigaddset(&signals, SIGPIPE);
    ::posix_spawnattr_setsigdefault(&attributes, &signals);
    ::posix_spawnattr_setflags(&attributes,
                               POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    pid_t id = 0;
    const int error =
        ::posix_spawnp(&id, command.arguments.front().c_str(), &files, &attributes,
                       pointersTo(command.arguments).data(), pointersTo(command.environment).data());
    ::posix_spawnattr_destroy(&attributes);
    ::posix_spawn_file_actions_destroy(&files);
    return error == 0 ? Result<pid_t>(id) : fileFailure("run", printable(command.arguments.front()), error);
}

} // namespace

Errands::Errands(Path folder) : m_folder(std::move(folder)), m_watches(::epoll_create1(EPOLL_CLOEXEC)) {}

Errands::~Errands() {
    for (const auto& [name, running] : m_running) {
        if (running.output) {
            ::kill(-running.id, SIGKILL);
        }
    }
}

Result<void> Errands::start(const std::string& name, const Order& order, Instant now) {
    const Descriptor input(::memfd_create("input", MFD_CLOEXEC));
    Descriptor output(::memfd_create("output", MFD_CLOEXEC | MFD_ALLOW_SEALING));
    if (!input || ::ftruncate(output.get(), order.largestOutput) != 0 ||
        ::fcntl(output.get(), F_ADD_SEALS, F_SEAL_GROW) != 0) {
        return fileFailure("make", "a file in memory");
    }
    TRY(writeAll(input.get(), order.input, "a file in memory"));
    ::lseek(input.get(), 0, SEEK_SET);

    const pid_t id = TRY(spawn(order.command, m_folder,
                               {input.get(), order.output >= 0 ? order.output : output.get(), output.get()}));
    Descriptor process(static_cast<int>(::syscall(SYS_pidfd_open, id, 0)));
    epoll_event event{EPOLLIN, {}};
    // If this fails, its end is noticed at its timeout.
    ::epoll_ctl(m_watches.get(), EPOLL_CTL_ADD, process.get(), &event);
    m_running[name] = {id, std::move(process), order.output >= 0 ? Descriptor() : std::move(output), now,
                       order.timeout};
    return {};
}

std::map<std::string, Errands::Ending> Errands::collect(Instant now) {
    std::map<std::string, Ending> endings;
    for (auto& [name, running] : m_running) {
        siginfo_t info{};
        ::waitid(P_PID, running.id, &info, WEXITED | WNOHANG | WNOWAIT);
        const bool hasEnded = info.si_pid != 0;
        if (hasEnded || now - running.started >= running.timeout) {
            // Until it is reaped, the number is still its own.
            ::kill(-running.id, SIGKILL);
            running.isKilled |= !hasEnded;
        }
        if (hasEnded) {
            ::waitpid(running.id, nullptr, 0);
            ::epoll_ctl(m_watches.get(), EPOLL_CTL_DEL, running.process.get(), nullptr);
            std::string failure = running.isKilled ? "timed out after " + formatDuration(running.timeout)
                                  : info.si_code != CLD_EXITED ? "killed by " + signalName(info.si_status)
                                  : info.si_status != 0        ? fmt::format("exit status {}", info.si_status)
                                                               : "";
            endings[name] = {
                std::move(failure),
                readAt(running.output, 0, std::max<off_t>(::lseek(running.output.get(), 0, SEEK_CUR), 0)),
                now - running.started};
        }
    }
    for (const auto& [name, ending] : endings) {
        m_running.erase(name);
    }
    return endings;
}

void Errands::interrupt(const std::string& name, Instant overdue) {
    if (const auto running = m_running.find(name); running != m_running.end()) {
        ::kill(running->second.id, SIGTERM);
        running->second.timeout = overdue - running->second.started;
    }
}

Instant Errands::nextWake() const {
    Instant earliest = Instant::max();
    for (const auto& [name, running] : m_running) {
        earliest = running.isKilled ? earliest : std::min(earliest, running.started + running.timeout);
    }
    return earliest;
}

} // namespace penstock
