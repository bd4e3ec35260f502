#pragma once

#include "core/model/pace.h"
#include "plugins/api/row_store.h"

#include <atomic>
#include <thread>

namespace penstock {

/// Times a read of a store about once a millisecond, and finds the rate of work at which 99 in 100 such reads
/// meet a target.
class LatencyWatch {
public:
    /// For a target that is a multiple, it first times the idle store for a second.
    static Result<std::unique_ptr<LatencyWatch>> start(std::unique_ptr<RowTable> table,
                                                       const LatencyTarget& target);
    ~LatencyWatch();

    /// In rows a second. Only reads that come soon after a call of this move it: others say nothing about the
    /// work.
    double rate();

private:
    using Seconds = LatencyTarget::Seconds;

    explicit LatencyWatch(std::unique_ptr<RowTable> table) : m_table(std::move(table)) {}
    Result<Seconds> probe();
    void steer(bool wasSlow);

    std::unique_ptr<RowTable> m_table;
    Seconds m_target{};
    std::uint64_t m_probes = 0;
    std::int64_t m_judged = 0;
    std::int64_t m_slow = 0;
    std::atomic<double> m_rate = 0;
    std::atomic<Deadline> m_busyUntil{};
    std::jthread m_thread;
};

} // namespace penstock
