#include "core/model/run_json.h"

#include "core/model/quality_json.h"

#include <stdexcept>

namespace penstock {
namespace {

template <typename T>
T orThrow(Result<T> result) {
    if (!result) {
        throw std::runtime_error(result.error().message);
    }
    return std::move(*result);
}

TableVersion versionFromJson(const Json& json) {
    return {stringAt(json, "connection"), stringAt(json, "table"), stringAt(json, "version")};
}

void putTimes(JsonObject& json, std::optional<Instant> started, std::optional<Instant> ended,
              const TimeZone& zone) {
    if (started) {
        json["started"] = formatInstant(*started, zone);
    }
    if (ended) {
        json["ended"] = formatInstant(*ended, zone);
    }
}

} // namespace

JsonObject paramsToJson(const Params& params) {
    JsonObject json;
    for (const auto& [name, value] : params) {
        json.emplace(name, value);
    }
    return json;
}

Params paramsAt(const Json& object, std::string_view key) {
    Params params;
    if (const Json* values = object.as_object().if_contains(key)) {
        for (const auto& [name, value] : values->as_object()) {
            params.emplace(name, value.as_string());
        }
    }
    return params;
}

JsonObject toJson(const RunContext& context) {
    JsonArray allowed;
    for (const Guard guard : context.allowed) {
        allowed.emplace_back(nameOf(guard));
    }
    return {{"pipeline", context.pipeline},
            {"run", context.id},
            {"date", formatDate(context.date)},
            {"slot", formatInstant(context.slot, context.zone)},
            {"timezone", context.zone.name()},
            {"by_hand", context.byHand},
            {"params", paramsToJson(context.params)},
            {"given_params", paramsToJson(context.givenParams)},
            {"allow", allowed},
            {"full", context.isFull}};
}

RunContext contextFromJson(const Json& json) {
    const RunStamp stamp = stampFromJson(json);
    RunContext context;
    context.id = json.at("run").as_int64();
    context.pipeline = stringAt(json, "pipeline");
    context.date = stamp.date;
    context.slot = stamp.slot;
    context.zone = orThrow(loadTimeZone(stringAt(json, "timezone")));
    context.byHand = json.at("by_hand").as_bool();
    context.params = paramsAt(json, "params");
    context.givenParams = paramsAt(json, "given_params");
    context.isFull = json.as_object().contains("full") && json.at("full").as_bool();
    for (const auto& name : json.at("allow").as_array()) {
        if (const auto guard = fromName<Guard>(name.as_string())) {
            context.allowed.insert(*guard);
        }
    }
    return context;
}

JsonObject toJson(const RunStamp& stamp) {
    return {{"date", formatDate(stamp.date)}, {"slot", formatInstant(stamp.slot, cctz::utc_time_zone())}};
}

RunStamp stampFromJson(const Json& json) {
    return {orThrow(parseDate(stringAt(json, "date"))), orThrow(parseInstant(stringAt(json, "slot")))};
}

JsonObject toJson(const TableVersion& version) {
    return {{"connection", version.connection}, {"table", version.table}, {"version", version.id}};
}

JsonObject toJson(const TaskReport& report) {
    JsonObject json;
    putIfSet(json, "message", report.message);
    putIfSet(json, "redacted", report.redacted);
    putIfAny(json, "rules", report.rules);
    if (const auto& counts = report.transfer) {
        json["transfer"] = JsonObject{{"read", counts->read},
                                      {"written", counts->written},
                                      {"deleted", counts->deleted},
                                      {"unchanged", counts->unchanged},
                                      {"rejected", counts->rejected}};
    }
    putIfAny(json, "checked", report.checked);
    putIfAny(json, "wrote", report.written);
    if (!report.outputs.empty()) {
        json["outputs"] = paramsToJson(report.outputs);
    }
    return json;
}

TaskReport reportFromJson(const Json& json) {
    TaskReport report{.message = stringOrEmpty(json, "message"),
                      .rules = listAt(json, "rules", ruleResultFromJson),
                      .checked = listAt(json, "checked", versionFromJson),
                      .written = listAt(json, "wrote", versionFromJson)};
    report.outputs = paramsAt(json, "outputs");
    report.redacted = stringOrEmpty(json, "redacted");
    if (const auto* counts = json.as_object().if_contains("transfer")) {
        const auto count = [&](std::string_view key) { return counts->at(key).as_int64(); };
        report.transfer = {count("read"), count("written"), count("deleted"), count("unchanged"),
                           count("rejected")};
    }
    return report;
}

JsonObject toJson(const Tally& tally) {
    JsonObject json;
    for (const auto& [state, count] : tally) {
        json[nameOf(state)] = count;
    }
    return json;
}

JsonObject toJson(const TaskRecord& task, const TimeZone& zone) {
    JsonObject json{{"state", nameOf(task.state)}, {"attempts", task.attempts}};
    putTimes(json, task.started, task.ended, zone);
    if (task.mark) {
        json["marked"] = true;
    }
    return merged(std::move(json), toJson(task.report));
}

JsonObject toJson(const AttemptRecord& attempt, const TimeZone& zone) {
    JsonObject json{{"attempt", attempt.number}};
    putTimes(json, attempt.started, attempt.ended, zone);
    if (attempt.ended) {
        json["outcome"] = nameOf(attempt.outcome);
    }
    putIfSet(json, "message", attempt.message);
    return json;
}

JsonObject toJson(const RunRecord& run) {
    JsonObject json = toJson(run.context);
    json["state"] = nameOf(run.state);
    json["trigger"] = nameOf(run.trigger);
    putIfSet(json, "backfill", run.backfill != 0 ? std::optional(run.backfill) : std::nullopt);
    if (run.isAttached && !hasEnded(run.state)) {
        json["attached"] = true;
    }
    if (run.isCancelling) {
        json["cancelling"] = true;
    }
    json["created"] = formatInstant(run.created, run.context.zone);
    putTimes(json, run.started, run.ended, run.context.zone);
    return json;
}

} // namespace penstock
