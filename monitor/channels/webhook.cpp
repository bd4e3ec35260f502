#include "core/io/fingerprint.h"
#include "core/model/run_json.h"
#include "monitor/channels/message_text.h"
#include "monitor/channels/transport.h"

namespace penstock {
namespace {

Labels annotationsOf(const Alert& alert, bool withDetails) {
    Labels annotations = alert.facts;
    annotations["summary"] = alert.summary;
    annotations["id"] = std::to_string(alert.id);
    if (withDetails) {
        annotations["description"] = alert.details;
    }
    if (alert.ended) {
        annotations["resolution"] = alert.resolution;
    }
    return annotations;
}

void keepCommon(std::optional<Labels>& common, const Labels& labels) {
    common = common.value_or(labels);
    std::erase_if(*common, [&](const auto& label) {
        return !labels.contains(label.first) || labels.at(label.first) != label.second;
    });
}

// Alertmanager's, version 4.
JsonObject bodyOf(const Delivery& delivery) {
    constexpr std::size_t mostInDetail = 100;
    const auto mentions = byUrgency(delivery.notification);
    JsonArray alerts;
    std::optional<Labels> commonLabels;
    std::optional<Labels> commonAnnotations;
    for (const Mention* mention : mentions) {
        const Alert& alert = mention->alert;
        const Labels annotations = annotationsOf(alert, alerts.size() < mostInDetail);
        keepCommon(commonLabels, alert.labels);
        keepCommon(commonAnnotations, annotations);
        alerts.push_back(JsonObject{
            {"status", alert.ended ? "resolved" : "firing"},
            {"labels", paramsToJson(alert.labels)},
            {"annotations", paramsToJson(annotations)},
            {"startsAt", formatInstant(alert.started, delivery.zone)},
            {"endsAt", alert.ended ? formatInstant(*alert.ended, delivery.zone) : "0001-01-01T00:00:00Z"},
            {"generatorURL", ""},
            {"fingerprint", fingerprint(alert.identity()).substr(0, 16)}});
    }
    std::vector<std::string> groupKey;
    for (const auto& [name, value] : delivery.notification.group) {
        groupKey.push_back(name + "=" + toText(Json(value)));
    }
    return {{"version", "4"},
            {"groupKey", "{}:{" + join(groupKey, ", ") + "}"},
            {"truncatedAlerts", 0},
            {"status", mentions.front()->alert.ended ? "resolved" : "firing"},
            {"receiver", delivery.name},
            {"groupLabels", paramsToJson(delivery.notification.group)},
            {"commonLabels", paramsToJson(commonLabels.value())},
            {"commonAnnotations", paramsToJson(commonAnnotations.value())},
            {"externalURL", ""},
            {"alerts", std::move(alerts)}};
}

} // namespace

Result<void> sendWebhook(Delivery& delivery) {
    const std::string body = toText(bodyOf(delivery));
    std::vector<std::string> headers;
    for (const Setting& header : delivery.settings["headers"].children) {
        if (printable(header.text) != header.text) {
            return fail("the header {} must be one line", header.key);
        }
        headers.push_back(header.key + ": " + header.text);
    }
    if (const Setting& secret = delivery.settings["secret"]) {
        const auto time = delivery.now.time_since_epoch() / std::chrono::seconds(1);
        headers.push_back(fmt::format("X-Penstock-Timestamp: {}", time));
        headers.push_back("X-Penstock-Signature: sha256=" +
                          hmacSha256(secret.text, fmt::format("{}.{}", time, body)).toHex().toStdString());
    }
    TRY(request(delivery, delivery.settings["url"].text, body, headers));
    return {};
}

} // namespace penstock
