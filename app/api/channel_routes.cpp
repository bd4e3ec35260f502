#include "app/api/routes.h"
#include "core/model/json_fields.h"

namespace penstock::routes {

JsonObject messageToJson(const Message& message, const TimeZone& zone) {
    JsonObject json{{"message", message.id},
                    {"channel", message.channel},
                    {"state", nameOf(message.state)},
                    {"attempts", message.attempts},
                    {"created", formatInstant(message.created, zone)}};
    putIfSet(json, "ended", message.ended ? formatInstant(*message.ended, zone) : "");
    putIfSet(json, "error", message.error);
    return json;
}

Answer listChannels(const Call& call) {
    auto pending = TRY(call.state.outbox().pendingCounts());
    JsonArray items;
    for (const Setting& channel : call.project.settings().file()["channels"].children) {
        const ChannelRecord record = TRY(call.state.outbox().channel(channel.key));
        JsonObject json{
            {"channel", channel.key}, {"type", channel["type"].text}, {"pending", pending[channel.key]}};
        putIfSet(json, "tried",
                 record.tried != Instant() ? formatInstant(record.tried, call.project.settings().zone())
                                           : "");
        putIfSet(json, "error", record.error);
        items.push_back(std::move(json));
    }
    return page(std::move(items), -1, "channel");
}

Answer testChannel(const Call& call) {
    TRY(failOnAny(call.project.settingsProblems()));
    const std::string channel = TRY(call.project.settings().channel(call.names.at("name"))).key;
    Alert alert = Alert::of(AlertKind::Test, {{"channel", channel}},
                            fmt::format("a test of the channel {}, by {}", channel, call.actor.name));
    alert.details = "Nothing is wrong";
    alert.started = alert.revised = call.actor.now;

    std::int64_t id = 0;
    TRY(call.state.transact([&]() -> Result<void> {
        id = TRY(call.state.outbox().add(channel, {{}, {{alert, Occasion::New, uniqueName()}}},
                                         call.actor.now, true));
        return call.state.journal().addAudit(call.actor, "test_channel", {{"channel", channel}});
    }));
    return reply(messageToJson(TRY(call.state.outbox().find(id)), call.project.settings().zone()), 201);
}

Answer getMessage(const Call& call) {
    return reply(messageToJson(TRY(call.state.outbox().find(TRY(call.number("message")))),
                               call.project.settings().zone()));
}

} // namespace penstock::routes
