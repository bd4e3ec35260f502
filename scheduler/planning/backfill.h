#pragma once

#include "core/project/pipeline.h"

#include <functional>

namespace penstock {

/// Which of a backfill's slots get a run, going by the newest run that each has had.
enum class Only { All, Missing, Failed, Unsuccessful };
constexpr auto namesOf(Only /*tag*/) {
    return std::to_array<std::string_view>({"all", "missing", "failed", "unsuccessful"});
}

struct BackfillRequest {
    DateRange dates;
    RunRequest run{}; ///< Without a date.
    Only only = Only::All;
    std::optional<int> parallel{};
};

/// Newest first.
using RunsOfDate = std::function<Result<std::vector<RunRecord>>(Date)>;

/// The runs of a backfill, oldest first: one for each slot that has come, or for each date where there is no
/// schedule. Fails as a run by hand would, for more parallel runs than `max_runs`, and past 100,000 runs.
Result<std::vector<RunContext>> planBackfill(const Pipeline& pipeline, const BackfillRequest& request,
                                             const RunsOfDate& runsOf, Instant now);

} // namespace penstock
