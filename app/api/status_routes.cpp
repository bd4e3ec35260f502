#include "app/api/routes.h"
#include "resources/resources.h"

namespace penstock::routes {
namespace {

JsonObject usageJson(const Plan::Usage& usage) {
    return {{"used", usage.used}, {"size", usage.size}};
}

} // namespace

Answer health(const Call& call) {
    // Anyone may ask, so the cause is left to those with a token.
    const bool isWell = !call.scheduler.trouble();
    return HttpResponse{isWell ? 200 : 503,
                        isWell ? "ok\n" : "nothing can be started; see `penstock status`\n", "text/plain"};
}

Answer status(const Call& call) {
    const Scheduler& scheduler = call.scheduler;
    JsonObject json{{"version", PENSTOCK_VERSION},
                    {"project", call.project.settings().layout().folder.filename().native()},
                    {"role", nameOf(call.role)},
                    {"daemon", scheduler.isDaemon()},
                    {"time", formatInstant(call.actor.now, call.project.settings().zone())},
                    {"fault", scheduler.trouble() ? Json(scheduler.trouble().value().message) : Json()},
                    {"problems", toJson(call.project.allProblems())},
                    {"runs", JsonObject{{"running", scheduler.plan().runCount()},
                                        {"waiting", scheduler.queue().waitingCount()}}},
                    {"slots", usageJson(scheduler.plan().slots())},
                    {"alerts", TRY(call.state.alerts().firingCount())},
                    {"last_event", TRY(call.state.journal().lastEventId())}};
    auto& pools = json["pools"].emplace_object();
    for (const auto& [name, usage] : scheduler.plan().pools()) {
        pools[name] = usageJson(usage);
    }
    return reply(std::move(json));
}

Answer openApi(const Call& /*call*/) {
    return HttpResponse{200, resource("openapi/control.json")};
}

} // namespace penstock::routes
