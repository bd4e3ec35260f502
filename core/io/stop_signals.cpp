#include "core/io/stop_signals.h"

#include <csignal>
#include <poll.h>
#include <sys/signalfd.h>
#include <thread>
#include <unistd.h>

namespace penstock {

Result<StopSignals> StopSignals::capture() {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    struct sigaction onHangUp{};
    if (::sigaction(SIGHUP, nullptr, &onHangUp) == 0 && onHangUp.sa_handler != SIG_IGN) {
        sigaddset(&signals, SIGHUP);
    }
    ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    Descriptor descriptor(::signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK));
    if (!descriptor) {
        return fileFailure("watch", "signals");
    }
    return StopSignals(std::move(descriptor));
}

bool StopSignals::take() const {
    signalfd_siginfo signal{};
    return ::read(m_signals.get(), &signal, sizeof signal) > 0;
}

std::stop_token StopSignals::intoToken() && {
    const std::stop_source source;
    std::thread([source, signals = std::move(m_signals)] {
        pollfd watched{signals.get(), POLLIN, 0};
        TEMP_FAILURE_RETRY(::poll(&watched, 1, -1));
        source.request_stop();
    }).detach();
    return source.get_token();
}

} // namespace penstock
