#include "core/model/alert_json.h"

namespace penstock {
namespace {

std::optional<Instant> instantAt(const Json& json, std::string_view key) {
    const std::string text = stringOrEmpty(json, key);
    return text.empty() ? std::nullopt : std::optional(parseInstant(text).value());
}

} // namespace

JsonObject toJson(const Alert& alert, const TimeZone& zone) {
    JsonObject json{{"id", alert.id},
                    {"state", alert.ended ? "resolved" : "firing"},
                    {"labels", paramsToJson(alert.labels)},
                    {"summary", alert.summary},
                    {"details", alert.details},
                    {"facts", paramsToJson(alert.facts)},
                    {"revision", alert.revision}};
    for (const auto& [key, time] : {std::pair{"started", std::optional(alert.started)},
                                    {"revised", alert.revised},
                                    {"expires", alert.expires},
                                    {"ended", alert.ended},
                                    {"acknowledged", alert.acknowledged}}) {
        putIfSet(json, key, time ? formatInstant(*time, zone) : "");
    }
    putIfSet(json, "resolution", alert.resolution);
    putIfSet(json, "acknowledged_by", alert.acknowledger);
    putIfSet(json, "cause", alert.cause != 0 ? std::optional(alert.cause) : std::nullopt);
    if (alert.stamp) {
        json["about"] = toJson(*alert.stamp);
    }
    return json;
}

Alert alertFromJson(const Json& json) {
    const Json* about = json.as_object().if_contains("about");
    return {.id = json.at("id").as_int64(),
            .labels = paramsAt(json, "labels"),
            .summary = stringAt(json, "summary"),
            .details = stringAt(json, "details"),
            .facts = paramsAt(json, "facts"),
            .stamp = about != nullptr ? std::optional(stampFromJson(*about)) : std::nullopt,
            .cause = numberAt<std::int64_t>(json, "cause").value_or(0),
            .started = instantAt(json, "started").value(),
            .revision = json.at("revision").to_number<int>(),
            .revised = instantAt(json, "revised").value(),
            .expires = instantAt(json, "expires"),
            .ended = instantAt(json, "ended"),
            .resolution = stringOrEmpty(json, "resolution"),
            .acknowledged = instantAt(json, "acknowledged"),
            .acknowledger = stringOrEmpty(json, "acknowledged_by")};
}

JsonObject toJson(const Silence& silence, const TimeZone& zone) {
    JsonObject match;
    for (const auto& [label, patterns] : silence.matchers) {
        match[label] = JsonArray(patterns.begin(), patterns.end());
    }
    return {{"id", silence.id},
            {"match", std::move(match)},
            {"started", formatInstant(silence.started, zone)},
            {"ends", formatInstant(silence.ends, zone)},
            {"by", silence.author},
            {"reason", silence.reason}};
}

Silence silenceFromJson(const Json& json) {
    return {json.at("id").as_int64(),
            matchersOf(settingFromJson(json.at("match"))),
            instantAt(json, "started").value(),
            instantAt(json, "ends").value(),
            stringAt(json, "by"),
            stringAt(json, "reason")};
}

JsonObject toJson(const Notification& notification) {
    JsonArray mentions;
    for (const Mention& mention : notification.mentions) {
        mentions.push_back(JsonObject{{"alert", toJson(mention.alert)},
                                      {"occasion", nameOf(mention.occasion)},
                                      {"incident", mention.incident},
                                      {"open", mention.isIncidentOpen}});
    }
    return {{"group", paramsToJson(notification.group)}, {"mentions", std::move(mentions)}};
}

Notification notificationFromJson(const Json& json) {
    return {paramsAt(json, "group"), listAt(json, "mentions", [](const Json& mention) {
                return Mention{alertFromJson(mention.at("alert")), enumAt<Occasion>(mention, "occasion"),
                               stringAt(mention, "incident"), mention.at("open").as_bool()};
            })};
}

JsonObject figuresToJson(const Figures& figures) {
    return {figures.begin(), figures.end()};
}

Figures figuresFromJson(const Json& json) {
    Figures figures;
    for (const auto& [name, value] : json.as_object()) {
        figures[name] = value.to_number<double>();
    }
    return figures;
}

} // namespace penstock
