#pragma once

#include <chrono>
#include <condition_variable>
#include <stop_token>

namespace penstock {

/// Returns at `due`, or as soon as a stop is requested.
inline void sleepUntil(std::chrono::steady_clock::time_point due, const std::stop_token& stop) {
    std::mutex unshared;
    std::unique_lock lock(unshared);
    std::condition_variable_any().wait_until(lock, stop, due, [] { return false; });
}

inline void sleepFor(std::chrono::steady_clock::duration duration, const std::stop_token& stop) {
    sleepUntil(std::chrono::steady_clock::now() + duration, stop);
}

} // namespace penstock
