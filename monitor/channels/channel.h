#pragma once

#include "core/model/alert.h"
#include "core/model/json.h"

#include <QByteArray>

namespace penstock {

/// One try at telling a channel something.
struct Delivery {
    std::string name;
    Setting settings; ///< With each secret's value in place of its reference.
    Notification notification;
    std::string project; ///< Its name, for people who get alerts from several.
    TimeZone zone;
    Instant now;
    /// Set by a failure in which the service asked for a pause.
    std::chrono::seconds wait{};
};

/// By the `type` in its settings. The error may repeat a secret.
Result<void> deliver(Delivery& delivery);

/// As `deliver`, up to where a message would begin.
Result<void> reach(const Setting& channel);

constexpr std::string_view pagerDutyUrl = "https://events.pagerduty.com/v2/enqueue";

// One for each type, each in its own file.
using Send = Result<void>(Delivery&);
Send sendWebhook, sendSlack, sendDingTalk, sendFeishu, sendWeCom, sendPagerDuty, sendEmail;

/// Posts to a chat robot that answers HTTP 200 whatever happens, with a number under `codeKey` that is 0 for
/// success. After one of `busyCodes`, it needs a minute's rest.
Result<void> postToRobot(Delivery& delivery, const std::string& url, const Json& body,
                         std::string_view codeKey, std::initializer_list<std::int64_t> busyCodes);

QByteArray hmacSha256(std::string_view key, std::string_view message);
/// In base64, as each service's recipe has it.
std::string dingTalkSignature(std::string_view secret, Instant time);
std::string feishuSignature(std::string_view secret, Instant time);

} // namespace penstock
