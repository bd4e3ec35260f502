#include "plugins/transfer/pacing/throttle.h"

#include "core/io/sleep.h"

#include <algorithm>

namespace penstock {
namespace {

using namespace std::chrono_literals;

// How much of a second's work one call carries.
constexpr double fixedStep = 0.01;
constexpr double adaptiveStep = 0.001;

} // namespace

double Throttle::secondsAtFixedRate(Work work, std::size_t rows, std::size_t bytes) const {
    return m_rate && work == Work::Write
               ? static_cast<double>(m_rate->isBytes ? bytes : rows) / m_rate->perSecond
               : 0;
}

std::size_t Throttle::rowsPerCall(Work work, std::size_t most, std::size_t bytesPerRow) {
    auto rows = static_cast<double>(most);
    if (const double seconds = secondsAtFixedRate(work, 1, bytesPerRow); seconds > 0) {
        rows = std::min(rows, fixedStep / seconds);
    }
    if (m_watch) {
        rows = std::min(rows, adaptiveStep * m_watch->rate());
    }
    return std::max<std::size_t>(static_cast<std::size_t>(rows), 1);
}

Result<void> Throttle::admit(Work work, std::size_t rows, std::size_t bytes) {
    const std::chrono::duration<double> cost(std::max(
        secondsAtFixedRate(work, rows, bytes), m_watch ? static_cast<double>(rows) / m_watch->rate() : 0));
    if (cost > 0s) {
        // Waking late is made up for, but a pause earns no burst.
        const Deadline earliest = std::chrono::steady_clock::now() - (m_watch ? 1ms : 10ms);
        m_due = std::max(m_due, earliest) + std::chrono::ceil<std::chrono::nanoseconds>(cost);
        sleepUntil(m_due, m_stop);
    }
    return m_stop.stop_requested() ? fail(Error::Kind::Cancelled, "cancelled") : Result<void>();
}

} // namespace penstock
