#pragma once

#include "core/model/run.h"

#include <functional>

namespace penstock {

/// Decides when a run may begin. Those of one pipeline go in the order of their numbers, a backfill's after
/// all others, and within the pipeline's and the backfill's limits.
class RunQueue {
public:
    /// What a pipeline allows at the moment.
    struct Terms {
        int maxRuns = 0; ///< 0 if it has no definition to run.
        bool isPaused = false;
    };

    /// Takes a run that is waiting or running. `parallel` is its backfill's limit.
    void add(const RunRecord& run, int parallel = INT32_MAX);
    /// Whether a running run that has done nothing but wait keeps out one that should go first: any other, if
    /// it is a backfill's, or an earlier date's, if it waits for its own pipeline.
    bool isInTheWay(const RunRecord& run, bool waitsForOwnPipeline, const Terms& terms) const;
    /// Sends such a run back to wait. One that waits for its own pipeline stays behind all earlier dates.
    void sendBack(const RunRecord& run, bool waitsForOwnPipeline);
    /// For a run that has ended. It need not have been added.
    void remove(const RunRecord& run);
    /// The runs that may begin now, which from here on count as running.
    std::vector<RunId> admit(const std::function<Terms(const std::string&)>& termsOf);

    bool holdsScheduledRun(const std::string& pipeline) const;
    std::size_t waitingCount() const { return m_waitingCount; }
    /// Nothing for a run that does not wait here.
    std::optional<std::string> whyWaiting(const RunRecord& run, const Terms& terms) const;

private:
    struct Waiting {
        Date date;
        bool isNewSlot = false; ///< The schedule made it, and it has never begun.
        bool isBehindEarlierDates = false;
    };
    struct Group {
        int parallel = INT32_MAX;
        std::map<RunId, Waiting> waiting;
        std::set<RunId> running;
    };
    /// One pipeline's groups by the number of their backfill, which is 0 for all its other runs.
    using Lane = std::map<std::int64_t, Group>;

    static std::int64_t roomIn(const Lane& lane, const Terms& terms);
    static bool hasDateBefore(const Lane& lane, Date date);
    static bool isHeld(const Waiting& run, const Lane& lane, const Terms& terms);

    std::map<std::string, Lane> m_lanes;
    std::size_t m_waitingCount = 0;
};

} // namespace penstock
