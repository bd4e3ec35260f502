#include "app/api/routes.h"
#include "app/daemon/serving_desk.h"
#include "app/serving/orders.h"
#include "core/model/serving_json.h"

namespace penstock::routes {
namespace {

// Adds one process's figures to those of the others.
void addUp(TableReport& sum, const TableReport& part) {
    std::map<std::string, double> reads;
    for (const TableReport* report : {static_cast<const TableReport*>(&sum), &part}) {
        for (const HotKey& hot : report->hotKeys) {
            reads[hot.key] += hot.share * static_cast<double>(report->recent.keysRead);
        }
    }
    sum.state = sum.state == "idle" || sum.state == "ok" ? part.state : sum.state;
    sum.total.add(part.total);
    sum.recent.add(part.recent);
    sum.recentSeconds = std::max(sum.recentSeconds, part.recentSeconds);
    sum.hotKeys.clear();
    for (const auto& [key, count] : reads) {
        sum.hotKeys.push_back(
            {key, count / static_cast<double>(std::max<std::int64_t>(sum.recent.keysRead, 1))});
    }
    std::ranges::stable_sort(sum.hotKeys, std::greater(), &HotKey::share);
}

} // namespace

Answer getServing(const Call& call) {
    const ProjectSettings& project = call.project.settings();
    std::map<std::string, TableReport> tables;
    for (const std::string& name : project.file()["served"].keys()) {
        if (const auto table = project.servedTable(name)) {
            tables[name] = {name, table->store, table->cache ? table->cache->connection : "", "idle"};
        }
    }
    JsonArray processes;
    JsonArray problems;
    for (const auto& [name, process] : TRY(onlyInDaemon(call.serving))->watch().processes()) {
        processes.push_back(JsonObject{{"name", name},
                                       {"url", process.url},
                                       {"up", !process.isSilent},
                                       {"heard", formatInstant(process.heard, project.zone())}});
        if (process.isSilent) {
            continue;
        }
        for (const TableReport& table : process.report.tables) {
            addUp(tables.try_emplace(table.name, TableReport{table.name, table.store, table.cache, "idle"})
                      .first->second,
                  table);
        }
        for (const ServingProblem& problem : process.report.problems) {
            problems.push_back(merged(toJson(problem), {{"process", name}}));
        }
    }
    JsonArray items;
    for (auto& [name, table] : tables) {
        for (HotKey& hot : table.hotKeys) {
            hot.key = call.role >= Role::Operator ? hot.key : "";
        }
        items.push_back(toJson(table));
    }
    return reply(JsonObject{{"processes", std::move(processes)},
                            {"tables", std::move(items)},
                            {"problems", std::move(problems)},
                            {"latency_bounds", JsonArray(latencyBounds.begin(), latencyBounds.end())}});
}

Answer reportServing(const Call& call) {
    ServingWatch& watch = TRY(onlyInDaemon(call.serving))->watch();
    const std::string name = shortened(printable(call.body["process"].text), 300);
    auto report = readJson(call.request.body, servingReportFromJson);
    if (!report) {
        return invalid("{}", report.error().message);
    }
    if (call.body["leaving"].boolean() == true) {
        watch.noteLeaving(name);
    } else {
        watch.hear(name, call.body["url"].text, std::move(*report), call.actor.now);
    }
    return reply(TRY(servingOrders(call.project.settings().layout(), &call.state)));
}

Answer lookUpRow(const Call& call) {
    return TRY(onlyInDaemon(call.serving))->lookUp(call.query("table"), call.query("key"));
}

} // namespace penstock::routes
