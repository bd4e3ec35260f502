#include "monitor/channels/message_text.h"

namespace penstock {
namespace {

std::string timestampOf(Instant time) {
    return std::to_string(time.time_since_epoch() / std::chrono::seconds(1));
}

} // namespace

std::string feishuSignature(std::string_view secret, Instant time) {
    return hmacSha256(fmt::format("{}\n{}", timestampOf(time), secret), "").toBase64().toStdString();
}

Result<void> sendFeishu(Delivery& delivery) {
    // Its limit of 20 KB is on the whole body, in which each byte may be escaped.
    constexpr std::size_t longest = 9000;
    JsonObject body{{"msg_type", "text"},
                    {"content", JsonObject{{"text", plainTextOf(delivery, longest, withoutMarkup)}}}};
    if (const Setting& secret = delivery.settings["secret"]) {
        body["timestamp"] = timestampOf(delivery.now);
        body["sign"] = feishuSignature(secret.text, delivery.now);
    }
    return postToRobot(delivery, delivery.settings["url"].text, body, "code", {11232});
}

} // namespace penstock
