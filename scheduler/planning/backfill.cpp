#include "scheduler/planning/backfill.h"

#include "core/model/text.h"

namespace penstock {
namespace {

constexpr std::size_t mostRuns = 100'000;

Failure tooMany() {
    return invalid("a backfill may have {} runs; give it fewer dates", grouped(mostRuns));
}

/// How the newest run of each of a date's slots stands. A run by hand counts for them all.
class PastRuns {
public:
    explicit PastRuns(const std::vector<RunRecord>& newestFirst) {
        for (auto run = newestFirst.begin(); run != newestFirst.end() && !m_ofDate; ++run) {
            if (run->state == RunState::Cancelled && !run->started) {
                continue;
            }
            if (run->context.byHand) {
                m_ofDate = run->state;
            } else {
                m_bySlot.emplace(run->context.slot, run->state);
            }
        }
    }

    bool wants(Instant slot, Only only) const {
        const auto state = m_bySlot.contains(slot) ? m_bySlot.at(slot) : m_ofDate;
        const bool hasFailed = state == RunState::Failed || state == RunState::Cancelled;
        return only == Only::All || (only != Only::Failed && !state) || (only != Only::Missing && hasFailed);
    }

private:
    std::map<Instant, RunState> m_bySlot;
    std::optional<RunState> m_ofDate;
};

} // namespace

Result<std::vector<RunContext>> planBackfill(const Pipeline& pipeline, const BackfillRequest& request,
                                             const RunsOfDate& runsOf, Instant now) {
    const auto& [first, last] = request.dates;
    if (last < first) {
        return invalid("the backfill would end ({}) before it starts ({})", formatDate(last),
                       formatDate(first));
    }
    if (last - first >= static_cast<std::int64_t>(mostRuns)) {
        return tooMany();
    }
    if (request.parallel > pipeline.maxRuns) {
        return invalid("{} runs cannot go at once, since the max_runs of {} is {}",
                       request.parallel.value_or(0), pipeline.name, pipeline.maxRuns);
    }
    std::vector<RunContext> runs;
    std::size_t slotCount = 0;
    for (Date date = first; date <= last; ++date) {
        RunContext run =
            TRY(pipeline.runByHand({date, request.run.params, request.run.allowed, request.run.isFull}, now));
        run.byHand = !pipeline.timetable;
        const auto slots = pipeline.timetable ? pipeline.slotsOf(date, mostRuns + 1) : std::vector{run.slot};
        slotCount += slots.size();
        if (slotCount > mostRuns) {
            return tooMany();
        }
        const PastRuns past(request.only == Only::All ? std::vector<RunRecord>() : TRY(runsOf(date)));
        for (const Instant slot : slots) {
            // A slot still to come is the schedule's, and what it wrote now would keep out the slots before
            // it.
            if (past.wants(slot, request.only) && (slot <= now || run.byHand || run.allows(Guard::Future))) {
                run.slot = slot;
                runs.push_back(run);
            }
        }
    }
    return runs;
}

} // namespace penstock
