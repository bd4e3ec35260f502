#pragma once

#include "core/model/alert.h"
#include "core/model/run_json.h"

// The JSON forms of alerts. The readers throw on a wrong shape, so call them through `readJson`.
namespace penstock {

JsonObject toJson(const Alert& alert, const TimeZone& zone = {});
Alert alertFromJson(const Json& json);

JsonObject toJson(const Silence& silence, const TimeZone& zone = {});
Silence silenceFromJson(const Json& json);

JsonObject toJson(const Notification& notification);
Notification notificationFromJson(const Json& json);

JsonObject figuresToJson(const Figures& figures);
Figures figuresFromJson(const Json& json);

} // namespace penstock
