#include "plugins/transfer/pacing/latency_watch.h"

#include "core/model/limit.h"
#include "core/model/log.h"
#include "core/model/text.h"

#include <algorithm>

namespace penstock {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// However slow reads are, a load goes on, and ends.
constexpr double leastRate = 1000;
constexpr double firstRate = 5000;
constexpr double mostRate = 1e6;

// A slow read undoes the gain of 150 quick ones, so the rate settles where 1 in 150 is slow.
constexpr double backOff = 0.85;
constexpr double gain = 1.0011;
constexpr double gainUntilFirstSlowRead = 1.01;

} // namespace

Result<std::unique_ptr<LatencyWatch>> LatencyWatch::start(std::unique_ptr<RowTable> table,
                                                          const LatencyTarget& target) {
    std::unique_ptr<LatencyWatch> watch(new LatencyWatch(std::move(table)));
    std::vector<Seconds> idle;
    for (const auto end = Clock::now() + 1s; idle.empty() || (target.isMultiple && Clock::now() < end);) {
        idle.push_back(TRY(watch->probe()));
    }
    std::ranges::sort(idle);
    watch->m_target = target.given(idle[(idle.size() - 1) * 99 / 100]);
    watch->m_rate = firstRate;
    watch->m_thread = std::jthread([self = watch.get()](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
            const auto time = self->probe();
            if (Clock::now() < self->m_busyUntil.load() + time.value_or(1s)) {
                self->steer(!time || *time > self->m_target);
            }
        }
    });
    return watch;
}

LatencyWatch::~LatencyWatch() {
    m_thread = {};
    if (m_judged > 0) {
        // A few slow reads among few prove nothing.
        const bool isMissed = m_slow > 10 + m_judged / 50;
        log::write(isMissed ? log::Level::Warning : log::Level::Info,
                   fmt::format("{} of {} took over {:.3f}ms; the last rate was {} rows a second",
                               formatShare(m_slow, m_judged), counted(m_judged, "timed read"),
                               1000 * m_target.count(), grouped(static_cast<std::int64_t>(m_rate))));
    }
}

double LatencyWatch::rate() {
    m_busyUntil = deadlineIn(10ms);
    return m_rate;
}

Result<LatencyWatch::Seconds> LatencyWatch::probe() {
    // Uneven pauses cannot fall into step with the writes, and changing keys reach every shard.
    ++m_probes;
    std::this_thread::sleep_for(500us + std::chrono::microseconds(m_probes * 617 % 1000));
    Pending<Seconds> time;
    m_table->get({fmt::format("probe-{}", m_probes % 1000)}, deadlineIn(5s),
                 [done = time.done(), start = Clock::now()](const Result<RowTable::Values>& values) {
                     done(values ? Result<Seconds>(Clock::now() - start) : Failure(values.error()));
                 });
    return time.wait();
}

void LatencyWatch::steer(bool wasSlow) {
    ++m_judged;
    m_slow += wasSlow ? 1 : 0;
    const double factor = wasSlow ? backOff : m_slow == 0 ? gainUntilFirstSlowRead : gain;
    m_rate = std::clamp(m_rate * factor, leastRate, mostRate);
}

} // namespace penstock
