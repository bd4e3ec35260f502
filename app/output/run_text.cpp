#include "app/output/run_text.h"

namespace penstock {

std::string elapsedText(std::optional<Instant> started, std::optional<Instant> ended) {
    return started ? formatDuration(std::max(ended.value_or(currentInstant()) - *started, Duration())) : "";
}

std::string taskTally(const RunRecord& run) {
    std::map<TaskState, std::int64_t> counts;
    for (const TaskRecord& task : run.tasks) {
        ++counts[task.state];
    }
    std::vector<std::string> parts;
    parts.reserve(counts.size());
    for (const auto& [state, count] : counts) {
        parts.push_back(fmt::format("{} {}", grouped(count), nameOf(state)));
    }
    return join(parts, ", ");
}

std::string runTitle(const RunContext& run) {
    return fmt::format("{} run {} for {}", run.pipeline, run.id, formatDate(run.date));
}

std::string runSummary(const RunRecord& run) {
    return fmt::format("{}: {} after {} ({})", runTitle(run.context), nameOf(run.state),
                       elapsedText(run.started, run.ended), taskTally(run));
}

} // namespace penstock
