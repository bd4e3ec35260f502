#include "app/api/routes.h"
#include "resources/resources.h"

namespace penstock::routes {
namespace {

JsonObject usageJson(const Plan::Usage& usage) {
    return {{"used", usage.used}, {"size", usage.size}};
}

// Names of pools hold nothing that a label must escape.
void addGauge(std::string& text, std::string_view name, std::string_view help,
              const std::map<std::string, std::int64_t>& byLabels) {
    text += fmt::format("# HELP penstock_{0} {1}\n# TYPE penstock_{0} gauge\n", name, help);
    for (const auto& [labels, value] : byLabels) {
        text += fmt::format("penstock_{}{} {}\n", name, labels, value);
    }
}

} // namespace

Answer health(const Call& call) {
    // Anyone may ask, so the cause is left to those with a token.
    const bool isWell = !call.scheduler.trouble();
    return HttpResponse{isWell ? 200 : 503,
                        isWell ? "ok\n" : "nothing can be started; see `penstock status`\n", "text/plain"};
}

Answer metrics(const Call& call) {
    const Scheduler& scheduler = call.scheduler;
    std::string text;
    const auto addOne = [&](std::string_view name, std::string_view help, auto value) {
        addGauge(text, name, help, {{"", static_cast<std::int64_t>(value)}});
    };
    addOne("scheduling", "1 unless a fault such as a full disk keeps tasks from starting.",
           !scheduler.trouble());
    addOne("pipelines", "Pipelines known.", scheduler.roster().entries().size());
    addOne("pipelines_paused", "Pipelines that are paused.",
           std::ranges::count_if(scheduler.roster().entries(),
                                 [](const auto& entry) { return entry.second.record.isPaused; }));
    addOne("project_problems", "Mistakes in the project's files.", call.project.allProblems().size());
    addOne("runs_running", "Runs that have begun and not ended.", scheduler.plan().runCount());
    addOne("runs_waiting", "Runs that wait for their turn.", scheduler.queue().waitingCount());
    addOne("slots", "Tasks that may run at once.", scheduler.plan().slots().size);
    addOne("slots_used", "Tasks that are running.", scheduler.plan().slots().used);
    std::map<std::string, std::int64_t> sizes;
    std::map<std::string, std::int64_t> used;
    for (const auto& [name, usage] : scheduler.plan().pools()) {
        const std::string labels = fmt::format("{{pool=\"{}\"}}", name);
        sizes[labels] = usage.size;
        used[labels] = usage.used;
    }
    addGauge(text, "pool_size", "Tasks that may run at once in a pool.", sizes);
    addGauge(text, "pool_used", "Tasks that are running in a pool.", used);
    return HttpResponse{200, std::move(text), "text/plain; version=0.0.4"};
}

Answer status(const Call& call) {
    const Scheduler& scheduler = call.scheduler;
    JsonObject json{{"version", PENSTOCK_VERSION},
                    {"daemon", scheduler.isDaemon()},
                    {"time", formatInstant(call.actor.now, call.project.settings().zone())},
                    {"fault", scheduler.trouble() ? Json(scheduler.trouble().value().message) : Json()},
                    {"problems", toJson(call.project.allProblems())},
                    {"runs", JsonObject{{"running", scheduler.plan().runCount()},
                                        {"waiting", scheduler.queue().waitingCount()}}},
                    {"slots", usageJson(scheduler.plan().slots())},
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
