#include "app/commands/commands.h"
#include "app/output/console.h"
#include "app/output/run_text.h"
#include "app/output/text_table.h"
#include "core/model/text.h"

namespace penstock {
namespace {

bool has(const Json& json, std::string_view key) {
    return json.as_object().contains(key);
}

std::string standingOf(const Json& alert) {
    return has(alert, "ended")          ? "resolved"
           : has(alert, "cause")        ? "follows from " + toText(alert.at("cause"))
           : has(alert, "silence")      ? "silenced"
           : has(alert, "acknowledged") ? "acknowledged"
                                        : "firing";
}

std::string deliveriesOf(const Json& alert) {
    std::vector<std::string> parts;
    for (const Json& delivery : alert.at("deliveries").as_array()) {
        const std::string state = stringAt(delivery, "state");
        parts.push_back(stringAt(delivery, "channel") + (state == "delivered" ? "" : " (" + state + ")"));
    }
    return join(parts, ", ");
}

Result<void> printAlerts(const JsonArray& alerts, const Options& options) {
    TextTable table({"ID", "SINCE", "SEVERITY", "ALERT", "STATE", "SENT TO", "SUMMARY"});
    for (const Json& alert : alerts) {
        const Json& labels = alert.at("labels");
        table.add({toText(alert.at("id")), shortTime(stringAt(alert, "started")),
                   stringAt(labels, "severity"), stringAt(labels, "alertname"), standingOf(alert),
                   deliveriesOf(alert), shortened(stringAt(alert, "summary"), 200)});
    }
    return printResult(options.json ? toText(alerts) + "\n" : alerts.empty() ? "no alerts\n" : table.take());
}

Result<void> actOnAlerts(const Options& options, const std::string& action) {
    const auto client = TRY(Client::open(options.target, Client::Purpose::Write));
    if (options.ids.empty() != options.all) {
        return invalid("give either the numbers of alerts or --all");
    }
    auto ids = options.ids;
    for (const Json& alert : options.all ? TRY(client->list({"alerts"}, {}, "before")) : JsonArray()) {
        ids.push_back(alert.at("id").as_int64());
    }
    JsonArray alerts;
    for (const auto id : ids) {
        alerts.push_back(TRY(client->post({"alerts", std::to_string(id), action})));
    }
    return printAlerts(alerts, options);
}

} // namespace

Result<void> alertsCommand(const Options& options) {
    JsonArray alerts = TRY(TRY(Client::open(options.target, Client::Purpose::Read))
                               ->list({"alerts"}, {{"all", options.all ? "true" : "false"}}, "before",
                                      options.limitOr(options.all ? 100 : INT64_MAX)));
    if (!options.all) {
        alerts.erase(std::remove_if(alerts.begin(), alerts.end(),
                                    [](const Json& alert) { return has(alert, "cause"); }),
                     alerts.end());
    }
    return printAlerts(alerts, options);
}

Result<void> showAlertCommand(const Options& options) {
    const Json alert = TRY(TRY(Client::open(options.target, Client::Purpose::Read))
                               ->get({"alerts", std::to_string(options.ids.at(0))}));
    std::vector<std::string> labels;
    for (const auto& [name, value] : alert.at("labels").as_object()) {
        labels.push_back(fmt::format("{}={}", std::string(name), value.as_string().c_str()));
    }
    std::string text = fmt::format("{}\n{}\n\nLabels: {}\nSince {}; {}", stringAt(alert, "summary"),
                                   stringAt(alert, "details"), printable(join(labels, " ")),
                                   shortTime(stringAt(alert, "started")), standingOf(alert));
    text += has(alert, "ended") ? fmt::format(" at {}: {}", shortTime(stringAt(alert, "ended")),
                                              stringAt(alert, "resolution"))
                                : "";
    text += has(alert, "acknowledged") ? "\nAcknowledged by " + stringAt(alert, "acknowledged_by") : "";
    for (const Json& delivery : alert.at("deliveries").as_array()) {
        text += fmt::format("\nTo {}: {}{}", stringAt(delivery, "channel"), stringAt(delivery, "state"),
                            has(delivery, "error") ? "; " + stringAt(delivery, "error") : "");
    }
    return printResult((options.json ? toText(alert) : printableLines(text)) + "\n");
}

Result<void> ackCommand(const Options& options) {
    return actOnAlerts(options, "ack");
}

Result<void> resolveAlertsCommand(const Options& options) {
    return actOnAlerts(options, "resolve");
}

} // namespace penstock
