#pragma once

#include "core/model/json.h"
#include "core/model/run.h"

// The JSON forms of runs. The readers throw on a wrong shape, so call them through `readJson`.
namespace penstock {

JsonObject toJson(const RunContext& context);
RunContext contextFromJson(const Json& json);

JsonObject toJson(const RunStamp& stamp);
RunStamp stampFromJson(const Json& json);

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

/// The enum named by an entry of `object`.
template <typename Enum>
Enum enumAt(const Json& object, std::string_view key) {
    return fromName<Enum>(object.at(key).as_string()).value(); // NOLINT(bugprone-unchecked-optional-access)
}

} // namespace penstock
