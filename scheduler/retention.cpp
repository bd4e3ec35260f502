#include "scheduler/retention.h"

namespace penstock {

Result<bool> sweep(const ProjectSettings& settings, State& state, Runner& runner, Instant now) {
    constexpr std::int64_t runsPerBatch = 20;
    constexpr std::int64_t eventsPerBatch = 2000;
    constexpr std::int64_t eventsKept = 200'000;

    // Files go before any write, since they may be what has filled the disk.
    const auto runs = TRY(state.runs().withLogsBefore(now - settings.logRetention(), runsPerBatch));
    for (const RunId id : runs) {
        runner.discardFiles(id);
    }
    bool hasMore = !runs.empty();
    TRY(state.transact([&]() -> Result<void> {
        for (const RunId id : runs) {
            TRY(state.runs().noteLogsDropped(id));
        }
        const bool hasDroppedRuns =
            TRY(state.runs().dropBefore(now - settings.historyRetention(), runsPerBatch)) > 0;
        const bool hasDroppedDays = TRY(state.quality().dropBefore(now - settings.qualityRetention(), 1)) > 0;
        const bool hasDroppedAlerts =
            TRY(state.alerts().dropBefore(now - settings.historyRetention(), 100)) +
                TRY(state.outbox().dropBefore(now - settings.historyRetention(), 100)) +
                TRY(state.probes().dropBefore(now - settings.probeRetention(), eventsPerBatch)) >
            0;
        hasMore |= hasDroppedRuns || hasDroppedDays || hasDroppedAlerts ||
                   TRY(state.journal().trimEvents(eventsKept, eventsPerBatch)) > 0;
        return {};
    }));
    return hasMore;
}

Result<void> sweepLeftovers(const ProjectSettings& settings, State& state, Instant now) {
    return state.transact([&] { return state.pipelines().dropUnused(now - settings.historyRetention()); });
}

} // namespace penstock
