#include "monitor/channels/message_text.h"

namespace penstock {

std::string dingTalkSignature(std::string_view secret, Instant time) {
    return hmacSha256(secret, fmt::format("{}\n{}", time.time_since_epoch().count(), secret))
        .toBase64()
        .toStdString();
}

Result<void> sendDingTalk(Delivery& delivery) {
    constexpr std::size_t longest = 4000;
    std::string url = delivery.settings["url"].text;
    if (const Setting& secret = delivery.settings["secret"]) {
        url += fmt::format("{}timestamp={}&sign={}", url.find('?') == std::string::npos ? '?' : '&',
                           delivery.now.time_since_epoch().count(),
                           QByteArray::fromStdString(dingTalkSignature(secret.text, delivery.now))
                               .toPercentEncoding()
                               .toStdString());
    }
    const JsonObject body{{"msgtype", "text"},
                          {"text", JsonObject{{"content", plainTextOf(delivery, longest, withoutMarkup)}}}};
    return postToRobot(delivery, url, body, "errcode", {410100, 130101});
}

} // namespace penstock
