#include "scheduler/process/shim_starter.h"

#include <array>
#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace penstock {

Result<pid_t> ShimStarter::start(const shim::Order& order) {
    // Someone may have killed it. Sending an order twice is safe, since only one shim can claim the attempt.
    for (int tries = 0; tries < 2; ++tries) {
        if (m_starter == 0) {
            TRY(wake());
        }
        pid_t pid = 0;
        if (shim::sendOrder(m_socket.get(), order) &&
            ::recv(m_socket.get(), &pid, sizeof pid, MSG_WAITALL) == sizeof pid) {
            return pid > 0 ? Result<pid_t>(pid) : fileFailure("start", m_program, -pid);
        }
        rest();
    }
    return fail("{} ends as soon as it is started", m_program.string());
}

void ShimStarter::rest() {
    if (m_starter != 0) {
        m_socket = {};
        ::waitpid(std::exchange(m_starter, 0), nullptr, 0);
    }
}

Result<void> ShimStarter::wake() {
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        return fileFailure("start", m_program);
    }
    Descriptor ours(ends[0]);
    const Descriptor theirs(ends[1]);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, theirs.get(), shim::orderDescriptor);
    posix_spawn_file_actions_addclosefrom_np(&actions, shim::orderDescriptor + 1);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDWR, 0);
    posix_spawn_file_actions_adddup2(&actions, STDIN_FILENO, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, STDIN_FILENO, STDERR_FILENO);

    // Shims hear of Ctrl-C from their owner only, and signals wait until a shim is ready for them.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_setsigmask(&attributes, &all);

    std::vector<std::string> arguments{m_program, m_folder};
    std::array<char*, 1> noEnvironment{};
    const int error = ::posix_spawn(&m_starter, m_program.c_str(), &actions, &attributes,
                                    shim::pointersTo(arguments).data(), noEnvironment.data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) {
        m_starter = 0;
        return fileFailure("start", m_program, error);
    }
    m_socket = std::move(ours);
    return {};
}

} // namespace penstock
