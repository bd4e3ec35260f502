#include "app/api/routes.h"
#include "app/daemon/counter_desk.h"
#include "core/model/secret_mask.h"

namespace penstock::routes {
namespace {

Answer ask(const Call& call, const std::string& question) {
    return TRY(onlyInDaemon(call.counters))->ask(call.names.at("name"), question, call.request.query);
}

} // namespace

Answer listCounters(const Call& call) {
    JsonArray items;
    for (const auto& [name, standing] : TRY(onlyInDaemon(call.counters))->watch().counters()) {
        items.push_back(merged({{"name", name},
                                {"state", nameOf(standing.condition)},
                                {"trouble", standing.trouble},
                                {"current", standing.isStatusCurrent}},
                               standing.status));
    }
    return reply(JsonObject{{"items", std::move(items)},
                            {"time", formatInstant(call.actor.now, call.project.settings().zone())}});
}

Answer getCounts(const Call& call) {
    return ask(call, "get");
}

Answer getTopKeys(const Call& call) {
    return ask(call, "top");
}

Answer getFunnel(const Call& call) {
    return ask(call, "funnel");
}

Answer reportCounter(const Call& call) {
    const auto masked = [&](const std::string& text) {
        return text.empty()
                   ? text
                   : SecretMask(secretTexts(call.project.secrets(), call.project.settings())).apply(text);
    };
    CounterReport report{.failure = masked(call.body["failure"].text),
                         .isUnreachable = call.body["unreachable"].boolean() == true,
                         .refusal = masked(call.body["refusal"].text)};
    if (call.body["status"].isMap()) {
        report.status = TRY(parseJson(call.request.body)).at("status").as_object();
    }
    TRY(onlyInDaemon(call.counters))->watch().hear(call.names.at("name"), std::move(report), call.actor.now);
    return reply(JsonObject());
}

} // namespace penstock::routes
