#include "app/commands/reports/find_run.h"

namespace penstock {

Result<Json> findRunOf(Client& client, const Options& options) {
    if (options.run != 0) {
        Json run = TRY(client.get({"runs", std::to_string(options.run)}));
        return stringAt(run, "pipeline") == options.pipeline
                   ? Result<Json>(std::move(run))
                   : invalid("run {} is of {}, not {}", options.run, stringAt(run, "pipeline"),
                             options.pipeline);
    }
    for (const std::int64_t most : {1, 1000}) {
        const JsonArray runs = TRY(client.list({"runs"}, {{"pipeline", options.pipeline}}, "before", most));
        const auto* begun =
            std::ranges::find_if(runs, [](const Json& run) { return run.as_object().contains("started"); });
        if (begun != runs.end() || (most > 1 && !runs.empty())) {
            return client.get({"runs", toText((begun != runs.end() ? *begun : runs.back()).at("run"))});
        }
    }
    TRY(client.get({"pipelines", options.pipeline}, {{"tasks", "false"}}));
    return fail("{} has not run yet", options.pipeline);
}

} // namespace penstock
