#pragma once

#include "plugins/transfer/pacing/latency_watch.h"

#include <stop_token>

namespace penstock {

/// Spaces out calls to a store, and keeps each small, so that work is even and not in bursts. For one thread.
class Throttle {
public:
    /// What a call is about to do. A fixed rate holds back only writes.
    enum class Work { Read, Write };

    /// Without a rate or a watch it holds nothing back.
    Throttle(std::optional<Rate> rate, std::unique_ptr<LatencyWatch> watch, std::stop_token stop)
        : m_rate(rate), m_watch(std::move(watch)), m_stop(std::move(stop)) {}

    /// If so, send one call at a time: readers would wait behind all that are queued.
    bool guardsReaders() const { return m_watch != nullptr; }
    /// How many rows of about this size the next call should have, from 1 to `most`.
    std::size_t rowsPerCall(Work work, std::size_t most, std::size_t bytesPerRow);
    /// Waits until a call of this size is due. Fails as `Cancelled` once a stop is requested.
    Result<void> admit(Work work, std::size_t rows, std::size_t bytes);

private:
    double secondsAtFixedRate(Work work, std::size_t rows, std::size_t bytes) const;

    std::optional<Rate> m_rate;
    std::unique_ptr<LatencyWatch> m_watch;
    std::stop_token m_stop;
    Deadline m_due{};
};

} // namespace penstock
