#include "app/api/routes.h"
#include "core/model/run_json.h"

#include <ranges>

namespace penstock::routes {
namespace {

TimeZone zoneOf(const std::string& name, const Call& call) {
    const auto pipeline = call.scheduler.pipeline(name);
    return pipeline ? (*pipeline)->zone : call.project.settings().zone();
}

// Those that can run, and files with mistakes that have never given a pipeline.
std::set<std::string> pipelineNames(const Call& call) {
    const auto& entries = call.scheduler.roster().entries();
    std::set<std::string> names;
    for (const auto& [name, entry] : entries) {
        names.insert(names.end(), name);
    }
    for (const std::string& file : call.project.brokenFiles()) {
        if (const auto instance = entries.lower_bound(file + ".");
            instance == entries.end() || !instance->first.starts_with(file + ".")) {
            names.insert(file);
        }
    }
    return names;
}

Result<JsonObject> describe(const std::string& name, const Call& call, bool withTasks) {
    const auto& entries = call.scheduler.roster().entries();
    const Roster::Entry entry = entries.contains(name) ? entries.find(name)->second : Roster::Entry();
    const auto problems = call.project.problemsOf(name);
    const auto newest = TRY(call.state.runs().list({.pipeline = name, .limit = 1}));
    if (!entry.pipeline && problems.empty() && newest.empty()) {
        TRY(call.scheduler.pipeline(name));
    }
    JsonObject json{
        {"pipeline", name}, {"paused", entry.record.isPaused}, {"schedule", nullptr}, {"next_slot", nullptr}};
    if (const PipelinePtr& pipeline = entry.pipeline) {
        json["description"] = pipeline->file->contents["description"].text;
        json["timezone"] = pipeline->zone.name();
        json["max_runs"] = pipeline->maxRuns;
        if (pipeline->timetable) {
            json["schedule"] = pipeline->file->contents["schedule"].text;
            json["missed"] = nameOf(pipeline->missed);
        }
        if (entry.nextSlot && !entry.record.isPaused) {
            json["next_slot"] = formatInstant(*entry.nextSlot, pipeline->zone);
        }
    }
    json["problems"] = toJson(problems);
    if (const auto count = std::min<std::int64_t>(TRY(call.number("recent")), 50); count > 0) {
        const auto states = TRY(call.state.runs().recentStates(name, count));
        json["recent"] = JsonArray(states.begin(), states.end());
    }
    json["last_run"] = nullptr;
    if (!newest.empty()) {
        json["last_run"] =
            TRY(withTasks ? detailsOf(newest.front().context.id, call) : summaryOf(newest.front(), call));
    }
    return json;
}

JsonObject graphOf(const Pipeline& pipeline) {
    JsonObject tasks;
    for (const TaskSpec& task : pipeline.tasks()) {
        JsonArray needs;
        for (const auto need : task.needs) {
            needs.emplace_back(pipeline.tasks()[need].name);
        }
        tasks[task.name] = JsonObject{{"kind", task.kind},
                                      {"needs", std::move(needs)},
                                      {"when", nameOf(task.when)},
                                      {"pool", task.pool.empty() ? Json() : Json(task.pool)}};
    }
    return tasks;
}

// What a new run was started in spite of.
JsonArray problemsPassedOver(const Call& call) {
    auto problems = call.project.settingsProblems();
    std::ranges::copy(call.project.problemsOf(call.names.at("pipeline")), std::back_inserter(problems));
    return toJson(problems);
}

Answer setPaused(const Call& call, bool isPaused) {
    TRY(call.scheduler.setPaused(call.names.at("pipeline"), isPaused, call.actor));
    return reply(TRY(describe(call.names.at("pipeline"), call, false)));
}

} // namespace

Answer listPipelines(const Call& call) {
    const auto limit = TRY(call.limit());
    const auto names = pipelineNames(call);
    JsonArray items;
    for (auto name = names.upper_bound(call.query("after")); name != names.end() && std::ssize(items) < limit;
         ++name) {
        items.push_back(TRY(describe(*name, call, call.query("tasks") == "true")));
    }
    return page(std::move(items), limit, "pipeline");
}

Answer getPipeline(const Call& call) {
    const std::string& name = call.names.at("pipeline");
    const bool withTasks = call.query("tasks") != "false";
    JsonObject json = TRY(describe(name, call, withTasks));
    if (const auto pipeline = call.scheduler.pipeline(name); pipeline && withTasks) {
        auto& params = json["params"].emplace_object();
        for (const auto& [param, fallback] : (*pipeline)->params) {
            params[param] = fallback ? Json(*fallback) : Json();
        }
        json["tasks"] = graphOf(**pipeline);
    }
    return reply(std::move(json));
}

Answer listSlots(const Call& call) {
    const PipelinePtr pipeline = TRY(call.scheduler.pipeline(call.names.at("pipeline")));
    if (!pipeline->timetable) {
        return refuse("{} has no schedule", pipeline->name);
    }
    const auto limit = TRY(call.limit());
    std::optional slot =
        call.query("after").empty() ? call.actor.now : TRY(parseInstant(call.query("after")));
    JsonArray items;
    while (std::ssize(items) < limit && (slot = pipeline->timetable->next(*slot))) {
        items.push_back(JsonObject{{"slot", formatInstant(*slot, pipeline->zone)},
                                   {"date", formatDate(pipeline->runFor(*slot).date)}});
    }
    return page(std::move(items), limit, "slot");
}

Answer listSkipped(const Call& call) {
    const std::string& name = call.names.at("pipeline");
    TRY(describe(name, call, false));
    const auto limit = TRY(call.limit());
    const TimeZone zone = zoneOf(name, call);
    JsonArray items;
    for (const SkippedSlots& slots :
         TRY(call.state.pipelines().skipped(name, TRY(call.number("before", INT64_MAX)), limit))) {
        items.push_back(merged({{"id", slots.id}}, toJson(slots, zone)));
    }
    return page(std::move(items), limit, "id");
}

Answer trigger(const Call& call) {
    if (isDryRun(call)) {
        const PipelinePtr pipeline = TRY(call.scheduler.pipeline(call.names.at("pipeline")));
        const Date date = TRY(pipeline->runByHand(TRY(runRequestOf(call.body)), call.actor.now)).date;
        const auto names = pipeline->tasks() | std::views::transform(&TaskSpec::name);
        return reply(
            JsonObject{{"date", formatDate(date)}, {"tasks", JsonArray(names.begin(), names.end())}});
    }
    const auto lastEvent = TRY(call.state.journal().lastEventId());
    const RunId id =
        TRY(call.scheduler.trigger(call.names.at("pipeline"), TRY(runRequestOf(call.body)), call.actor));
    return reply(merged(TRY(detailsOf(id, call)),
                        {{"after_event", lastEvent}, {"problems", problemsPassedOver(call)}}),
                 201);
}

Answer pause(const Call& call) {
    return setPaused(call, true);
}

Answer resume(const Call& call) {
    return setPaused(call, false);
}

Answer backfill(const Call& call) {
    const std::string& name = call.names.at("pipeline");
    BackfillRequest request{{TRY(parseDate(call.body["from"].text).within("from")),
                             TRY(parseDate(call.body["to"].text).within("to"))}};
    request.run = TRY(runRequestOf(call.body));
    request.only = TRY(choice<Only>("only", call.body["only"].textOr("all")));
    request.parallel = call.body["parallel"].integer();

    const auto lastEvent = TRY(call.state.journal().lastEventId());
    std::vector<RunContext> runs;
    std::int64_t id = 0;
    if (isDryRun(call)) {
        runs = TRY(call.scheduler.previewBackfill(name, request, call.actor.now));
    } else if (id = TRY(call.scheduler.backfill(name, request, call.actor)); id != 0) {
        std::ranges::transform(TRY(call.state.runs().list({.backfill = id})), std::back_inserter(runs),
                               &RunRecord::context);
        std::ranges::reverse(runs);
    }
    JsonObject json{{"pipeline", name},
                    {"backfill", id != 0 ? Json(id) : Json()},
                    {"after_event", lastEvent},
                    {"problems", problemsPassedOver(call)}};
    auto& list = json["runs"].emplace_array();
    for (const RunContext& run : runs) {
        list.push_back(JsonObject{{"run", id != 0 ? Json(run.id) : Json()},
                                  {"date", formatDate(run.date)},
                                  {"slot", formatInstant(run.slot, run.zone)}});
    }
    return reply(std::move(json), id != 0 ? 201 : 200);
}

} // namespace penstock::routes
