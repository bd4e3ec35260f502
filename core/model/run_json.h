#pragma once

#include "core/model/json_fields.h"
#include "core/model/run.h"

// The JSON forms of runs. The readers throw on a wrong shape, so call them through `readJson`.
namespace penstock {

JsonObject toJson(const RunContext& context);
RunContext contextFromJson(const Json& json);

JsonObject toJson(const RunStamp& stamp);
RunStamp stampFromJson(const Json& json);

JsonObject toJson(const TableVersion& version);
JsonObject toJson(const TaskReport& report);
TaskReport reportFromJson(const Json& json);

JsonObject paramsToJson(const Params& params);
/// None if the entry is missing.
Params paramsAt(const Json& object, std::string_view key);

// As users get them.
JsonObject toJson(const Tally& tally);
JsonObject toJson(const TaskRecord& task, const TimeZone& zone);
JsonObject toJson(const AttemptRecord& attempt, const TimeZone& zone);
/// Without its tasks.
JsonObject toJson(const RunRecord& run);

} // namespace penstock
