#include "plugins/counters/archive/archivist.h"

#include "core/model/log.h"

#include <sys/resource.h>

namespace penstock::counters {

Archivist::Archivist(const CounterSettings& settings, const ServiceSetup& setup, std::string tailer)
    : m_settings(settings),
      m_setup(setup),
      m_tailer(std::move(tailer)),
      m_thread([this](const std::stop_token& stop) { work(stop); }) {}

void Archivist::wake() {
    const std::scoped_lock lock(m_mutex);
    m_hasWork = true;
    m_woken.notify_one();
}

std::string Archivist::trouble() {
    const std::scoped_lock lock(m_mutex);
    return m_trouble;
}

void Archivist::work(const std::stop_token& stop) {
    // On Linux this is the thread's own priority. Counting comes first.
    ::setpriority(PRIO_PROCESS, 0, 10);
    while (!stop.stop_requested()) {
        const auto drained = Archive(m_settings, m_setup).drain(m_tailer, stop);
        std::unique_lock lock(m_mutex);
        m_trouble.clear();
        if (!drained && drained.error().kind != Error::Kind::Cancelled) {
            log::warning("{}", drained.error().message);
            m_trouble = drained.error().redacted.empty() ? "the reason is in the tailer's log"
                                                         : drained.error().redacted;
        }
        m_woken.wait_for(lock, stop, std::chrono::seconds(drained ? 600 : 15),
                         [&] { return std::exchange(m_hasWork, false); });
    }
}

} // namespace penstock::counters
