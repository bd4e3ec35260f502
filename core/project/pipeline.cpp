#include "core/project/pipeline.h"

namespace penstock {

Result<RunContext> Pipeline::runByHand(const RunRequest& request, Instant now) const {
    RunContext run;
    run.pipeline = name;
    run.zone = zone;
    run.allowed = request.allowed;
    run.params = request.params;
    for (const auto& [given, value] : request.params) {
        if (!params.contains(given)) {
            return invalid("pipeline {} has no parameter {}{}", name, excerpt(given),
                           suggestion(given, keysOf(params)));
        }
    }
    for (const auto& [param, fallback] : params) {
        if (fallback) {
            run.params.try_emplace(param, *fallback);
        } else if (!run.params.contains(param)) {
            return invalid("parameter {0} has no default; give it with --param {0}=VALUE", param);
        }
    }

    const Date today = dateAt(now, zone);
    run.date = request.date.value_or(today + dateOffsetDays);
    run.slot = request.date ? startOfDay(run.date - dateOffsetDays, zone)
                            : std::chrono::floor<std::chrono::seconds>(now);
    if (run.date > today + std::max(dateOffsetDays, 0) && !run.allows(Guard::Future)) {
        return invalid("{} is after today ({} in {}), and what it wrote would keep out every run until then; "
                       "--allow future runs it anyway",
                       formatDate(run.date), formatDate(today), zone.name());
    }
    return run;
}

std::vector<std::size_t> Pipeline::ancestorsOf(std::size_t task) const {
    std::vector<std::size_t> found = tasks[task].needs;
    std::set<std::size_t> seen(found.begin(), found.end());
    for (std::size_t next = 0; next < found.size(); ++next) {
        for (const auto need : tasks[found[next]].needs) {
            if (seen.insert(need).second) {
                found.push_back(need);
            }
        }
    }
    return found;
}

} // namespace penstock
