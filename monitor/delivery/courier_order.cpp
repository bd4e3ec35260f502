#include "monitor/delivery/courier_order.h"

#include "core/model/alert_json.h"

namespace penstock {

Errands::Order courierOrder(const Setting& channel, const ProjectSettings& project, const Path& courier,
                            const Notification& notification, const std::string& ticket) {
    return {{{courier}, environmentWithout({})},
            toText(JsonObject{{"ticket", ticket},
                              {"name", channel.key},
                              {"channel", toJson(channel)},
                              {"project", project.layout().folder.filename().native()},
                              {"timezone", project.zone().name()},
                              {"notification", toJson(notification)}}),
            std::chrono::minutes(2)};
}

Errands::Order courierTrial(const Setting& channel, const ProjectSettings& project, const Path& courier) {
    Errands::Order order = courierOrder(channel, project, courier, {}, {});
    order.command.arguments.emplace_back("--trial");
    return order;
}

Setting heartbeatChannel(const ProjectSettings& project) {
    Setting channel = project.file()["alerts"]["heartbeat"];
    if (channel) {
        channel.set("type", Setting::scalar("heartbeat"));
    }
    return channel;
}

} // namespace penstock
