#include "scheduler/process/work_order.h"

#include "core/model/run_json.h"

namespace penstock {

Result<WorkOrder> WorkOrder::read(const Path& file) {
    return readJson(TRY(readFile(file)), [](const Json& json) {
        // The worker starts in the project's folder, whose name may be bytes that JSON cannot hold.
        return WorkOrder{.project = {{std::filesystem::current_path()}, settingFromJson(json.at("project"))},
                         .run = contextFromJson(json.at("run")),
                         .taskName = stringAt(json, "task"),
                         .attempt = json.at("attempt").to_number<int>(),
                         .kind = stringAt(json, "kind"),
                         .settings = settingFromJson(json.at("settings")),
                         .connection = stringAt(json, "connection"),
                         .upstream = reportFromJson(json.at("upstream"))};
    });
}

Result<void> WorkOrder::write(const Path& file) const {
    return writeFile(file, toText(JsonObject{{"project", toJson(project.file())},
                                             {"run", toJson(run)},
                                             {"task", taskName},
                                             {"attempt", attempt},
                                             {"kind", kind},
                                             {"settings", toJson(settings)},
                                             {"connection", connection},
                                             {"upstream", toJson(upstream)}}));
}

Result<void> writeResult(const AttemptResult& result, const Path& file) {
    const JsonObject json{{"outcome", nameOf(result.outcome)}, {"report", toJson(result.report)}};
    return replaceFile(file, toText(json), Durability::Cached);
}

Result<std::optional<AttemptResult>> readResult(const Path& file) {
    const auto text = TRY(readFileIfAny(file));
    if (!text) {
        return std::nullopt;
    }
    return readJson(*text, [](const Json& json) {
        return std::optional(
            AttemptResult{enumAt<Outcome>(json, "outcome"), reportFromJson(json.at("report"))});
    });
}

} // namespace penstock
