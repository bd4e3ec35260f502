#include "monitor/channels/channel.h"

#include "monitor/channels/transport.h"

#include <QMessageAuthenticationCode>

namespace penstock {
namespace {

Result<void> sendHeartbeat(Delivery& delivery) {
    TRY(request(delivery, delivery.settings["url"].text, std::nullopt));
    return {};
}

} // namespace

Result<void> deliver(Delivery& delivery) {
    static const std::map<std::string, Send*> byType{
        {"webhook", sendWebhook}, {"slack", sendSlack},        {"dingtalk", sendDingTalk},
        {"feishu", sendFeishu},   {"wecom", sendWeCom},        {"pagerduty", sendPagerDuty},
        {"email", sendEmail},     {"heartbeat", sendHeartbeat}};
    return byType.at(delivery.settings["type"].text)(delivery);
}

Result<void> reach(const Setting& channel) {
    return channel["smtp"] ? reachMailServer(channel)
                           : reachUrl(channel["url"].textOr(pagerDutyUrl), channel);
}

Result<void> postToRobot(Delivery& delivery, const std::string& url, const Json& body,
                         std::string_view codeKey, std::initializer_list<std::int64_t> busyCodes) {
    const Setting answer =
        settingFromJson(parseJson(TRY(request(delivery, url, toText(body)))).value_or(Json()));
    const auto code = answer[codeKey].integer();
    if (!code) {
        return fail("the answer has no `{}`, so it is not that of a {} robot", codeKey,
                    delivery.settings["type"].text);
    }
    if (std::ranges::contains(busyCodes, *code)) {
        delivery.wait = std::chrono::minutes(1);
    }
    return *code == 0
               ? Result<void>()
               : fail("it answered with the code {}: {}", *code, answer["errmsg"].textOr(answer["msg"].text));
}

QByteArray hmacSha256(std::string_view key, std::string_view message) {
    return QMessageAuthenticationCode::hash({message.data(), std::ssize(message)},
                                            {key.data(), std::ssize(key)}, QCryptographicHash::Sha256);
}

} // namespace penstock
