#include "core/model/secret_mask.h"
#include "scheduler/shim/process_tree.h"
#include "scheduler/shim/protocol.h"

#include <array>
#include <chrono>
#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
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

bool writeText(int fd, std::string_view text) {
    for (ssize_t count = 0; !text.empty(); text.remove_prefix(count)) {
        count = ::write(fd, text.data(), text.size());
        if (count < 0) {
            return false;
        }
    }
    return true;
}

std::string endingLine(std::string_view word, int number = 0) {
    return std::string(word) + " " + std::to_string(number) + "\n";
}

std::vector<std::string> readSecrets() {
    std::vector<std::string> secrets(1);
    for (const char c : readToEnd(secretsDescriptor)) {
        if (c == '\0') {
            secrets.emplace_back();
        } else {
            secrets.back() += c;
        }
    }
    ::close(secretsDescriptor);
    return secrets;
}

class Attempt {
public:
    Attempt(int log, int signals) : m_log(log), m_signals(signals), m_mask(readSecrets()) {}

    /// Returns the status file's last line.
    std::string run(char** command, std::chrono::milliseconds timeout) {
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
            signalfd_siginfo signal{};
            if (::read(m_signals, &signal, sizeof signal) > 0 && signal.ssi_signo != SIGCHLD) {
                escalate(stopped);
            }
        }
        while (copyOutput()) {
        }
        writeText(m_log, m_mask.finish());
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
            writeText(m_log, "penstock: stopping the processes that the task left behind\n");
        }
        signalDescendants(m_isStopping ? SIGKILL : SIGTERM);
        m_alarm = Clock::now() + (m_isStopping ? timeBetweenKills : timeToCleanUp);
        m_isStopping = true;
    }

    // Returns whether there was any. A log that cannot be written does not hold the task up.
    bool copyOutput() {
        const auto count = ::read(m_output, m_block.data(), m_block.size());
        if (count > 0) {
            writeText(m_log, m_mask.push({m_block.data(), static_cast<std::size_t>(count)}));
        } else if (count == 0) {
            m_output = -1;
        }
        return count > 0;
    }

    int m_log;
    int m_signals;
    SecretMask m_mask;
    int m_output = -1;
    pid_t m_child = 0;
    std::string m_ending;
    bool m_isStopping = false;
    Clock::time_point m_alarm;
    std::array<char, 64 << 10> m_block{};
};

int watchSignals() {
    sigset_t watched;
    sigemptyset(&watched);
    for (const int signal : {SIGCHLD, SIGTERM, SIGINT, SIGHUP}) {
        sigaddset(&watched, signal);
    }
    ::pthread_sigmask(SIG_SETMASK, &watched, nullptr);
    std::ignore = std::signal(SIGXFSZ, SIG_IGN);
    return ::signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK);
}

int run(const char* statusFile, const char* logFile, std::chrono::milliseconds timeout, long owner,
        char** command) {
    const int signals = watchSignals();
    ::prctl(PR_SET_CHILD_SUBREAPER, 1);
    ::prctl(PR_SET_PDEATHSIG, owner != 0 ? SIGTERM : 0);
    const int status = ::open(statusFile, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (signals < 0 || status < 0 || !writeText(status, ownIdentity() + "\n")) {
        return troubleBase + errno;
    }
    const int log = ::open(logFile, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (log < 0) {
        return troubleBase + errno;
    }
    const bool isOrphan = owner != 0 && ::getppid() != owner;
    const std::string ending = isOrphan ? endingLine(stopped) : Attempt(log, signals).run(command, timeout);
    return writeText(status, ending) ? 0 : troubleBase + errno;
}

} // namespace
} // namespace penstock::shim

int main(int argc, char** argv) {
    using namespace penstock::shim;
    constexpr int commandAt = 5;
    if (argc <= commandAt) {
        writeText(STDERR_FILENO, "penstock-shim is started by penstock, once for each attempt of a task\n");
        return 2;
    }
    const std::chrono::milliseconds timeout(std::strtoll(argv[3], nullptr, 10));
    return run(argv[1], argv[2], timeout, std::strtol(argv[4], nullptr, 10), argv + commandAt);
}
