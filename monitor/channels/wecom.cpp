#include "monitor/channels/message_text.h"

namespace penstock {

Result<void> sendWeCom(Delivery& delivery) {
    constexpr std::size_t longest = 2048;
    const JsonObject body{{"msgtype", "text"},
                          {"text", JsonObject{{"content", plainTextOf(delivery, longest, withoutMarkup)}}}};
    return postToRobot(delivery, delivery.settings["url"].text, body, "errcode", {45009});
}

} // namespace penstock
