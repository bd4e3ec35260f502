#include "monitor/channels/message_text.h"
#include "monitor/channels/transport.h"

#include <thread>

namespace penstock {
namespace {

JsonObject triggerFor(const Delivery& incident) {
    const Alert& worst = byUrgency(incident.notification).front()->alert;
    return {{"summary", shortened(titleOf(incident), 1000)},
            {"source", incident.project},
            {"severity", worst.label("severity")},
            {"timestamp", formatInstant(worst.started, incident.zone)},
            {"class", worst.label("alertname")},
            {"custom_details", JsonObject{{"text", plainTextOf(incident, 100'000)}}}};
}

// A rate limit is waited out here for a while, since the next try would repeat the events before this one.
Result<void> post(Delivery& delivery, const JsonObject& event) {
    const std::string url = delivery.settings["url"].textOr(pagerDutyUrl);
    while (true) {
        delivery.wait = {};
        const auto sent = request(delivery, url, toText(event));
        if (sent || delivery.wait == std::chrono::seconds() ||
            currentInstant() + delivery.wait > delivery.now + std::chrono::seconds(80)) {
            return sent ? Result<void>() : Failure(sent.error());
        }
        std::this_thread::sleep_for(delivery.wait);
    }
}

} // namespace

Result<void> sendPagerDuty(Delivery& delivery) {
    std::map<std::string, std::vector<Mention>> incidents;
    for (const Mention& mention : delivery.notification.mentions) {
        incidents[mention.incident].push_back(mention);
    }
    Delivery incident = delivery;
    for (auto& [key, mentions] : incidents) {
        const bool isOpen = std::ranges::all_of(mentions, &Mention::isIncidentOpen);
        std::erase_if(mentions, [](const Mention& mention) { return mention.alert.ended.has_value(); });
        if (isOpen && mentions.empty()) {
            continue;
        }
        JsonObject event{{"routing_key", delivery.settings["routing_key"].text},
                         {"event_action", isOpen ? "trigger" : "resolve"},
                         {"dedup_key", key}};
        if (isOpen) {
            incident.notification.mentions = std::move(mentions);
            event["payload"] = triggerFor(incident);
        }
        TRY(post(delivery, event));
        if (delivery.notification.mentions.front().alert.kind() == AlertKind::Test) {
            event["event_action"] = "resolve";
            event.erase("payload");
            TRY(post(delivery, event));
        }
    }
    return {};
}

} // namespace penstock
