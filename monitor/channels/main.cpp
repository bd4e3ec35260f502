// penstock-courier: makes one delivery. It runs in the project's folder, reads its order from standard input,
// and writes a receipt to standard output. With --trial it only connects.

#include "core/model/alert_json.h"
#include "core/model/secret_mask.h"
#include "core/project/secret.h"
#include "monitor/channels/channel.h"

#include <csignal>
#include <functional>
#include <unistd.h>

namespace penstock {
namespace {

/// Puts values in place of references, and gathers all that an error must not repeat.
Result<void> readSecrets(Setting& channel, std::vector<std::string>& secrets) {
    for (Setting& entry : channel.children) {
        if (entry.key == "headers" && entry.isMap() && channel.key.empty()) {
            TRY(readSecrets(entry, secrets));
        } else if (entry.isMap()) {
            entry.text = TRY(TRY(Secret::from(entry)).read("."));
            entry.kind = Setting::Kind::Scalar;
            secrets.push_back(entry.text);
        }
    }
    // A robot's token is a part of its URL's path or query.
    constexpr std::size_t shortestToken = 8;
    const std::string& url = channel["url"].text;
    std::string parts = url.substr(std::min(url.find('/', url.find("//") + 2), url.size()));
    std::ranges::replace_if(parts, [](char c) { return c == '?' || c == '&' || c == '='; }, '/');
    for (const auto part : split(parts, '/')) {
        if (part.size() >= shortestToken) {
            secrets.emplace_back(part);
        }
    }
    secrets.push_back(url);
    return {};
}

bool carryOut(bool isTrial, const Json& order) {
    Delivery delivery{stringAt(order, "name"),
                      settingFromJson(order.at("channel")),
                      notificationFromJson(order.at("notification")),
                      stringAt(order, "project"),
                      loadTimeZone(stringAt(order, "timezone")).value_or(TimeZone()),
                      currentInstant()};
    std::vector<std::string> secrets;
    auto result = readSecrets(delivery.settings, secrets);
    result = !result ? result : isTrial ? reach(delivery.settings) : deliver(delivery);
    const std::string error =
        result ? "" : shortened(printable(SecretMask(secrets).apply(result.error().message)), 500);
    const JsonObject receipt{
        {"ticket", order.at("ticket")}, {"error", error}, {"wait_seconds", delivery.wait.count()}};
    return writeAll(STDOUT_FILENO, toText(receipt), "the receipt") && result;
}

} // namespace
} // namespace penstock

int main(int argc, char** argv) {
    using namespace penstock;
    std::ignore = std::signal(SIGPIPE, SIG_IGN);
    const bool isTrial = argc == 2 && std::string_view(argv[1]) == "--trial";
    return readJson(readFile("/dev/stdin").value_or(""), std::bind_front(carryOut, isTrial)).value_or(false)
               ? 0
               : 1;
}
