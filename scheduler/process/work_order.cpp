#include "scheduler/process/work_order.h"

#include "core/model/quality_json.h"
#include "core/model/run_json.h"

namespace penstock {

WorkOrder WorkOrder::of(const Attempt& attempt) {
    TaskReport upstream;
    for (const auto ancestor : attempt.pipeline.ancestorsOf(attempt.task)) {
        if (const TaskRecord& task = attempt.run.tasks[ancestor]; task.state == TaskState::Succeeded) {
            std::ranges::copy(task.report.checked, std::back_inserter(upstream.checked));
            std::ranges::copy(task.report.written, std::back_inserter(upstream.written));
        }
    }
    const TaskSpec& spec = attempt.spec();
    return {attempt.pipeline.project(),
            attempt.run.context,
            spec.name,
            attempt.id().number,
            spec.kind,
            spec.settings(),
            attempt.pipeline.connectionOf(spec),
            std::move(upstream),
            attempt.extraValues(),
            attempt.run.trigger == Trigger::Backfill};
}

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
                         .upstream = reportFromJson(json.at("upstream")),
                         .values = paramsAt(json, "values"),
                         .isBackfill = json.at("backfill").as_bool()};
    });
}

Result<void> WorkOrder::write(const Path& file) const {
    // A worker that an earlier daemon started may be reading it.
    return replaceFile(file,
                       toText(JsonObject{{"project", toJson(project.file())},
                                         {"run", toJson(run)},
                                         {"task", taskName},
                                         {"attempt", attempt},
                                         {"kind", kind},
                                         {"settings", toJson(settings)},
                                         {"connection", connection},
                                         {"upstream", toJson(upstream)},
                                         {"values", paramsToJson(values)},
                                         {"backfill", isBackfill}}),
                       Durability::Cached);
}

Result<void> writeResult(const AttemptResult& result, const Path& file) {
    JsonObject json{{"outcome", nameOf(result.outcome)}, {"report", toJson(result.report)}};
    if (result.report.measured) {
        json["measured"] = toJson(*result.report.measured);
    }
    return replaceFile(file, toText(json), Durability::Cached);
}

Result<std::optional<AttemptResult>> readResult(const Path& file) {
    const auto text = TRY(readFileIfAny(file));
    if (!text) {
        return std::nullopt;
    }
    return readJson(*text, [](const Json& json) {
        AttemptResult result{enumAt<Outcome>(json, "outcome"), reportFromJson(json.at("report"))};
        if (const Json* day = json.as_object().if_contains("measured")) {
            result.report.measured = checkDayFromJson(*day);
        }
        return std::optional(std::move(result));
    });
}

} // namespace penstock
