#pragma once

#include "plugins/counters/archive/archive.h"

#include <condition_variable>
#include <thread>

namespace penstock::counters {

/// Drains the spool on a thread of its own, so that a slow or failing warehouse never holds up counting.
class Archivist {
public:
    /// It drains at once. The references must outlive it.
    Archivist(const CounterSettings& settings, const ServiceSetup& setup, std::string tailer);

    /// A batch has been sealed.
    void wake();
    /// Why the last try failed, if it did. It quotes no event.
    std::string trouble();

private:
    void work(const std::stop_token& stop);

    const CounterSettings& m_settings;
    const ServiceSetup& m_setup;
    std::string m_tailer;
    std::mutex m_mutex;
    std::condition_variable_any m_woken;
    bool m_hasWork = false;
    std::string m_trouble;
    std::jthread m_thread;
};

} // namespace penstock::counters
