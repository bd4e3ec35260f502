#include "app/commands/commands.h"
#include "app/output/console.h"
#include "app/output/run_text.h"
#include "app/output/text_table.h"

namespace penstock {

Result<void> channelsCommand(const Options& options) {
    const Json channels =
        TRY(TRY(Client::open(options.target, Client::Purpose::Read))->get({"channels"})).at("items");
    TextTable table({"CHANNEL", "TYPE", "PENDING", "LAST TRIED", "ERROR"});
    for (const Json& channel : channels.as_array()) {
        table.add({stringAt(channel, "channel"), stringAt(channel, "type"), toText(channel.at("pending")),
                   shortTime(stringOrEmpty(channel, "tried")), stringOrEmpty(channel, "error")});
    }
    return printResult(options.json ? toText(channels) + "\n" : table.take());
}

Result<void> testChannelCommand(const Options& options) {
    const auto client = TRY(Client::open(options.target, Client::Purpose::Write));
    Json message = TRY(client->post({"channels", options.name, "test"}));
    for (const Instant until = currentInstant() + std::chrono::minutes(3);
         stringAt(message, "state") == "pending" && currentInstant() < until;) {
        TRY(client->pass(std::chrono::milliseconds(10)));
        message = TRY(client->get({"messages", toText(message.at("message"))}));
    }
    const bool isDelivered = stringAt(message, "state") == "delivered";
    TRY(printResult(options.json  ? toText(message) + "\n"
                    : isDelivered ? options.name + " took the test message\n"
                                  : ""));
    return isDelivered ? Result<void>()
                       : fail(Error::Kind::Unreachable, "{} did not take the test message: {}", options.name,
                              stringOrEmpty(message, "error"));
}

} // namespace penstock
