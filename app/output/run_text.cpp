#include "app/output/run_text.h"

#include "core/model/text.h"
#include "core/model/time.h"

namespace penstock {

std::string elapsedText(const Json& runOrTask) {
    const auto started = parseInstant(stringOrEmpty(runOrTask, "started"));
    const Instant ended = parseInstant(stringOrEmpty(runOrTask, "ended")).value_or(currentInstant());
    return started ? formatDuration(std::max(ended - *started, Duration())) : "";
}

std::string taskTally(const Json& run) {
    std::vector<std::string> parts;
    for (const auto& [state, count] : run.at("tally").as_object()) {
        parts.push_back(fmt::format("{} {}", grouped(count.as_int64()), std::string_view(state)));
    }
    return join(parts, ", ");
}

std::string runTitle(const Json& run) {
    return fmt::format("{} run {} for {}", stringAt(run, "pipeline"), run.at("run").as_int64(),
                       stringAt(run, "date"));
}

std::string runSummary(const Json& run) {
    if (const std::string awaited = stringOrEmpty(run, "waiting_for"); !awaited.empty()) {
        return fmt::format("{}: waiting for {}", runTitle(run), awaited);
    }
    const std::string state = runTitle(run) + ": " + stringAt(run, "state");
    return elapsedText(run).empty()
               ? state
               : fmt::format("{} after {} ({})", state, elapsedText(run), taskTally(run));
}

std::string shortTime(std::string_view instant) {
    return replaceAll(instant.substr(0, std::string_view("2027-01-05T06:00:00").size()), "T", " ");
}

std::string problemLines(const Json& problems) {
    std::string text;
    for (const Json& problem : problems.as_array()) {
        text += printable(fmt::format("{}:{}: {}", stringAt(problem, "file"), problem.at("line").as_int64(),
                                      stringAt(problem, "message"))) +
                "\n";
    }
    return text;
}

} // namespace penstock
