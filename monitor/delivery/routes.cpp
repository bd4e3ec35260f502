#include "monitor/delivery/routes.h"

namespace penstock {
namespace {

using namespace std::chrono_literals;

const Setting& termOf(const Setting& route, const Setting& project, std::string_view key) {
    return route[key] ? route[key] : project["alerts"][key];
}

Duration groupWaitOf(const Setting& route, const Setting& project) {
    return termOf(route, project, "group_wait").duration().value_or(10s);
}

Recipient recipientBy(const Setting& route, const std::string& channel, const Alert& alert,
                      const Setting& project) {
    Recipient recipient{
        .channel = channel,
        .groupWait = groupWaitOf(route, project),
        .repeat = termOf(route, project, "repeat").duration().value_or(alert.isCritical() ? 4h : 24h)};
    const Setting& groupBy = termOf(route, project, "group_by");
    for (const std::string& label : groupBy ? groupBy.texts() : std::vector<std::string>{"alertname"}) {
        if (alert.labels.contains(label)) {
            recipient.group[label] = alert.label(label);
        }
    }
    return recipient;
}

} // namespace

Recipient plainRecipient(const std::string& channel, const Alert& alert, const Setting& project) {
    return recipientBy({}, channel, alert, project);
}

std::vector<Recipient> recipientsOf(const Alert& alert, const Setting& project) {
    std::vector<Recipient> recipients;
    std::size_t position = 0;
    bool isRouted = false;
    for (const Setting& route : project["alerts"]["routes"].children) {
        ++position;
        if (!matches(matchersOf(route["match"]), alert.labels)) {
            continue;
        }
        isRouted = true;
        for (const Setting* step : {&route, &route["escalate"]}) {
            for (const std::string& channel : (*step)["to"].texts()) {
                Recipient& recipient = recipients.emplace_back(recipientBy(route, channel, alert, project));
                recipient.route = position;
                recipient.escalatesAfter = (*step)["after"].duration();
            }
        }
        if (route["continue"].boolean() != true) {
            break;
        }
    }
    for (const std::string& channel : isRouted ? std::vector<std::string>() : project["channels"].keys()) {
        recipients.push_back(plainRecipient(channel, alert, project));
    }

    std::ranges::stable_sort(recipients, {}, &Recipient::escalatesAfter);
    std::set<std::string> seen{alert.label("channel")};
    std::erase_if(recipients,
                  [&](const Recipient& recipient) { return !seen.insert(recipient.channel).second; });
    return recipients;
}

Duration shortestGroupWait(const Setting& project) {
    Duration shortest = groupWaitOf({}, project);
    for (const Setting& route : project["alerts"]["routes"].children) {
        shortest = std::min(shortest, groupWaitOf(route, project));
    }
    return shortest;
}

} // namespace penstock
