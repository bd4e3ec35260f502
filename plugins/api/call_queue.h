#pragma once

#include "core/io/channel.h"

#include <functional>
#include <thread>

namespace penstock {

/// Runs calls in order on a thread of its own, for a connector whose work blocks. Destroying it finishes
/// them, so declare it after all that they use.
class CallQueue {
public:
    CallQueue()
        : m_thread([this] {
              while (auto call = m_calls.receive()) {
                  (*call)();
              }
          }) {}
    CallQueue(CallQueue&&) = delete;
    ~CallQueue() { m_calls.close(); }

    void add(std::move_only_function<void()> call) { m_calls.send(std::move(call)); }

private:
    Channel<std::move_only_function<void()>> m_calls;
    std::jthread m_thread;
};

} // namespace penstock
