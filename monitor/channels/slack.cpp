#include "monitor/channels/message_text.h"
#include "monitor/channels/transport.h"

namespace penstock {

Result<void> sendSlack(Delivery& delivery) {
    constexpr std::size_t longest = 3500;
    const std::string text = plainTextOf(delivery, longest, [](std::string_view line) {
        return replaceAll(replaceAll(replaceAll(line, "&", "&amp;"), "<", "&lt;"), ">", "&gt;");
    });
    const JsonObject body{
        {"text", text}, {"mrkdwn", false}, {"unfurl_links", false}, {"unfurl_media", false}};
    return trimmed(TRY(request(delivery, delivery.settings["url"].text, toText(body)))) == "ok"
               ? Result<void>()
               : fail("the answer is not `ok`, so it is not that of a Slack webhook");
}

} // namespace penstock
