#include "scheduler/shim/attempt_log.h"
#include "scheduler/shim/process_tree.h"
#include "scheduler/shim/protocol.h"

#include <array>
#include <chrono>
#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <tuple>
#include <unistd.h>

namespace penstock::shim {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto timeForLeftovers = 2s; // Such as the `tee` in `> >(tee file)`.
constexpr auto timeToCleanUp = 5s;    // Between SIGTERM and SIGKILL.
constexpr auto timeBetweenKills = 50ms;

std::string endingLine(std::string_view word, int number = 0) {
    return std::string(word) + " " + std::to_string(number);
}

// Gives 0 for none, and for a child's ending, which only has to wake the loop.
int takeSignal(int signals) {
    signalfd_siginfo signal{};
    return ::read(signals, &signal, sizeof signal) > 0 && signal.ssi_signo != SIGCHLD
               ? static_cast<int>(signal.ssi_signo)
               : 0;
}

class Attempt {
public:
    Attempt(AttemptLog& log, int signals) : m_log(log), m_signals(signals) {}

    /// Returns the word and number for the status file.
    std::string run(char** command, std::chrono::milliseconds timeout) {
        if (takeSignal(m_signals) != 0) {
            return endingLine(stopped);
        }
        if (const int error = start(command); error != 0) {
            return endingLine(unstarted, error);
        }
        m_alarm = timeout > 0ms ? Clock::now() + timeout : Clock::time_point::max();
        while (reap()) {
            const auto left = std::chrono::ceil<std::chrono::milliseconds>(m_alarm - Clock::now());
            if (left <= 0ms) {
                escalate(timedOut);
                continue;
            }
            std::array<pollfd, 2> watched{{{m_output, POLLIN, 0}, {m_signals, POLLIN, 0}}};
            ::poll(watched.data(), watched.size(),
                   static_cast<int>(std::min<std::chrono::milliseconds>(left, 24h).count()));
            copyOutput();
            if (const int signal = takeSignal(m_signals);
                signal == killSignal || (signal != 0 && !m_isStopping)) {
                m_isStopping = signal == killSignal;
                escalate(stopped);
            }
        }
        while (copyOutput()) {
        }
        return m_ending;
    }

private:
    int start(char** command) {
        std::array<int, 2> pipe{};
        if (::pipe2(pipe.data(), O_CLOEXEC) != 0) {
            return errno;
        }
        m_output = pipe[0];
        ::fcntl(m_output, F_SETFL, O_NONBLOCK);
        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_adddup2(&actions, pipe[1], STDOUT_FILENO);
        posix_spawn_file_actions_adddup2(&actions, pipe[1], STDERR_FILENO);
        posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);

        // A group of its own keeps a script's `kill 0` from reaching the shim.
        posix_spawnattr_t attributes;
        posix_spawnattr_init(&attributes);
        posix_spawnattr_setflags(&attributes,
                                 POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
        sigset_t all;
        sigfillset(&all);
        posix_spawnattr_setsigdefault(&attributes, &all);

        const int error = ::posix_spawnp(&m_child, command[0], &actions, &attributes, command, environ);
        posix_spawnattr_destroy(&attributes);
        posix_spawn_file_actions_destroy(&actions);
        ::close(pipe[1]);
        return error;
    }

    // Returns whether any process is left. As a subreaper, the shim inherits those whose parents die.
    bool reap() {
        int status = 0;
        pid_t pid = 0;
        while ((pid = ::waitpid(-1, &status, WNOHANG)) > 0) {
            if (pid == m_child && m_ending.empty()) {
                m_ending = WIFEXITED(status) ? endingLine(exited, WEXITSTATUS(status))
                                             : endingLine(killed, WTERMSIG(status));
                m_alarm = Clock::now() + timeForLeftovers;
            }
        }
        return pid == 0;
    }

    void escalate(std::string_view reason) {
        if (m_ending.empty()) {
            m_ending = endingLine(reason);
        } else if (!m_isStopping) {
            m_log.write("penstock: stopping the processes that the task left behind\n");
        }
        signalDescendants(m_isStopping ? SIGKILL : SIGTERM);
        m_alarm = Clock::now() + (m_isStopping ? timeBetweenKills : timeToCleanUp);
        m_isStopping = true;
    }

    // Returns whether there was any.
    bool copyOutput() {
        const auto count = ::read(m_output, m_block.data(), m_block.size());
        if (count > 0) {
            m_log.write({m_block.data(), static_cast<std::size_t>(count)});
        } else if (count == 0) {
            m_output = -1;
        }
        return count > 0;
    }

    AttemptLog& m_log;
    int m_signals;
    int m_output = -1;
    pid_t m_child = 0;
    std::string m_ending;
    bool m_isStopping = false;
    Clock::time_point m_alarm;
    std::array<char, 64 << 10> m_block; // Left unfilled, so that a quiet task never touches its pages.
};

int watchSignals() {
    sigset_t watched;
    sigemptyset(&watched);
    for (const int signal : {SIGCHLD, stopSignal, killSignal, SIGINT, SIGHUP}) {
        sigaddset(&watched, signal);
    }
    ::pthread_sigmask(SIG_SETMASK, &watched, nullptr);
    std::ignore = std::signal(SIGXFSZ, SIG_IGN);
    return ::signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK);
}

int run(Order order, const char* folder) {
    ::close(orderDescriptor);
    ::setsid();
    auto variables = pointersTo(order.environment);
    environ = variables.data();
    const auto owner = order.owner;
    const int signals = watchSignals();
    ::prctl(PR_SET_CHILD_SUBREAPER, 1);
    ::prctl(PR_SET_PDEATHSIG, owner != 0 ? stopSignal : 0);
    const int status =
        signals < 0 || ::chdir(folder) != 0 ? -1 : claim(order.status, identityOf(::getpid()) + "\n");
    if (status < 0) {
        return troubleBase + errno;
    }
    AttemptLog log(order.logFile.c_str(), order.logLimitBytes, SecretMask(std::move(order.secrets)));
    const bool isOrphan = owner != 0 && ::getppid() != owner;
    std::string ending =
        isOrphan ? endingLine(stopped)
                 : Attempt(log, signals)
                       .run(pointersTo(order.arguments).data(), std::chrono::milliseconds(order.timeoutMs));
    const bool mayWait = owner == 0 && !ending.starts_with(stopped);
    ending += " " + std::to_string(std::chrono::system_clock::now().time_since_epoch() / 1ms) + "\n";
    log.finish();
    // While the disk is full a daemon starts nothing, so waiting for room to write the log holds nothing up.
    while (mayWait && log.isWaitingForRoom() && takeSignal(signals) == 0) {
        ::poll(nullptr, 0, 500);
        log.flush();
    }
    // The claim made room for it, but a file system that copies on write needs more.
    for (const off_t end = ::lseek(status, 0, SEEK_CUR); !writeText(status, ending) && errno == ENOSPC;
         ::lseek(status, end, SEEK_SET)) {
        ::poll(nullptr, 0, 1000);
    }
    return 0;
}

} // namespace
} // namespace penstock::shim

int main(int argc, char** argv) {
    using namespace penstock::shim;

    if (argc != 2) {
        writeText(STDERR_FILENO, "penstock-shim is started by penstock, to run the attempts of tasks\n");
        return 2;
    }
    while (auto order = receiveOrder(orderDescriptor)) {
        const auto made = ::syscall(SYS_clone, CLONE_PARENT | SIGCHLD, 0, 0, 0, 0);
        if (made == 0) {
            ::_exit(run(std::move(*order), argv[1]));
        }
        const auto answer = static_cast<pid_t>(made > 0 ? made : -errno);
        ::send(orderDescriptor, &answer, sizeof answer, MSG_NOSIGNAL);
    }
    return 0;
}
