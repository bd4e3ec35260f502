#include "app/api/routes.h"
#include "core/model/alert_json.h"
#include "core/project/reading/monitor_formats.h"
#include "monitor/raising/alert_book.h"

namespace penstock::routes {
namespace {

Result<JsonObject> describe(const Alert& alert, std::span<const Silence> silences, const Call& call) {
    const TimeZone zone = call.project.settings().zone();
    JsonObject json = toJson(alert, zone);
    const auto silence = std::ranges::find_if(
        silences, [&](const Silence& one) { return matches(one.matchers, alert.labels); });
    if (silence != silences.end() && !alert.ended) {
        json["silence"] = silence->id;
    }
    auto& deliveries = json["deliveries"].emplace_array();
    for (const auto& [channel, notice] : TRY(call.state.alerts().notices(alert.id))) {
        if (const auto message = call.state.outbox().find(notice.message)) {
            deliveries.push_back(
                merged(messageToJson(*message, zone), {{"occasion", nameOf(notice.occasion)}}));
        }
    }
    return json;
}

Answer replyWithAlert(std::int64_t id, const Call& call) {
    const auto silences = TRY(call.state.alerts().silences(call.actor.now));
    return reply(TRY(describe(TRY(call.state.alerts().find(id)), silences, call)));
}

Answer actOnAlert(const Call& call, std::string_view action,
                  const std::function<Result<void>(AlertBook&, Alert)>& act) {
    const auto id = TRY(call.number("alert"));
    TRY(call.state.transact([&]() -> Result<void> {
        Alert alert = TRY(call.state.alerts().find(id));
        if (alert.ended) {
            return refuse("alert {} is already resolved", id);
        }
        TRY(call.state.journal().addAudit(call.actor, action,
                                          {{"alert", id}, {"labels", paramsToJson(alert.labels)}}));
        AlertBook book(call.state, call.actor.now);
        return act(book, std::move(alert));
    }));
    return replyWithAlert(id, call);
}

Result<void> checkLabelsExist(const Setting& match, const Call& call) {
    std::set<std::string> known(identityLabels.begin(), identityLabels.end());
    known.insert("severity");
    for (const auto& [name, entry] : call.scheduler.roster().entries()) {
        known.insert_range(entry.pipeline ? entry.pipeline->file->contents["labels"].keys()
                                          : std::vector<std::string>());
    }
    for (const Setting& probe : call.project.settings().file()["probes"].children) {
        known.insert_range(probe["labels"].keys());
    }
    for (const std::string& label : match.keys()) {
        if (!known.contains(label)) {
            return invalid("no alert has the label {}{}", excerpt(label),
                           suggestion(label, std::vector(std::from_range, known)));
        }
    }
    return {};
}

Answer saveSilence(Silence silence, std::string_view action, const Call& call, int status) {
    const TimeZone zone = call.project.settings().zone();
    TRY(call.state.transact([&]() -> Result<void> {
        TRY(call.state.alerts().save(silence));
        const JsonObject json = toJson(silence, zone);
        return call.state.journal().addAudit(call.actor, action,
                                             {{"silence", silence.id},
                                              {"match", json.at("match")},
                                              {"ends", json.at("ends")},
                                              {"reason", silence.reason}});
    }));
    return reply(toJson(silence, zone), status);
}

} // namespace

Answer listAlerts(const Call& call) {
    const auto limit = TRY(call.limit());
    const auto silences = TRY(call.state.alerts().silences(call.actor.now));
    JsonArray items;
    for (const Alert& alert : TRY(call.state.alerts().list(call.query("all") != "true",
                                                           TRY(call.number("before", INT64_MAX)), limit))) {
        items.push_back(TRY(describe(alert, silences, call)));
    }
    return page(std::move(items), limit, "id");
}

Answer getAlert(const Call& call) {
    return replyWithAlert(TRY(call.number("alert")), call);
}

Answer acknowledgeAlert(const Call& call) {
    return actOnAlert(call, "ack", [&](AlertBook& book, Alert alert) {
        return book.acknowledge(std::move(alert), call.actor.name);
    });
}

Answer resolveAlert(const Call& call) {
    return actOnAlert(call, "resolve", [&](AlertBook& book, const Alert& alert) {
        return book.resolve(alert, "closed by " + call.actor.name);
    });
}

Answer listSilences(const Call& call) {
    const auto limit = TRY(call.limit());
    JsonArray items;
    for (const Silence& silence :
         TRY(call.state.alerts().silences(call.actor.now, TRY(call.number("before", INT64_MAX)), limit))) {
        items.push_back(toJson(silence, call.project.settings().zone()));
    }
    return page(std::move(items), limit, "id");
}

Answer addSilence(const Call& call) {
    const Setting& body = call.body;
    TRY(checkMatchers(body["match"]));
    TRY(checkLabelsExist(body["match"], call));
    if (!body["for"] == !body["until"]) {
        return invalid("a silence needs an end: either `for` or `until`");
    }
    const Instant ends = body["for"] ? call.actor.now + TRY(parseDuration(body["for"].text))
                                     : TRY(parseInstant(body["until"].text));
    if (ends <= call.actor.now) {
        return invalid("the silence would already have ended");
    }
    return saveSilence(
        {0, matchersOf(body["match"]), call.actor.now, ends, call.actor.name, body["reason"].text}, "silence",
        call, 201);
}

Answer endSilence(const Call& call) {
    const auto id = TRY(call.number("silence"));
    auto silences = TRY(call.state.alerts().silences(call.actor.now));
    const auto silence = std::ranges::find(silences, id, &Silence::id);
    if (silence == silences.end()) {
        return fail(Error::Kind::NotFound, "there is no silence {} in force", id);
    }
    silence->ends = call.actor.now;
    return saveSilence(std::move(*silence), "end_silence", call, 200);
}

} // namespace penstock::routes
