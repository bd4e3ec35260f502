#pragma once

#include "core/model/json.h"
#include "core/model/quality.h"

namespace penstock {

// The JSON forms of what checks find. The readers throw on a wrong shape, so call them through `readJson`.

JsonObject toJson(const Reading& reading);
JsonObject toJson(const RuleResult& result);
RuleResult ruleResultFromJson(const Json& json);
JsonObject toJson(const CheckDay& day);
CheckDay checkDayFromJson(const Json& json);

} // namespace penstock
