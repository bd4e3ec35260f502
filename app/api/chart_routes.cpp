#include "app/api/routes.h"
#include "core/model/run_json.h"

namespace penstock::routes {
namespace {

double seconds(Duration duration) {
    return std::chrono::duration<double>(duration).count();
}

/// The rows of a grid: the file's tasks, then any that only past runs have.
class TaskRows {
public:
    /// `guess` is tried first, since most runs have the same tasks in the same order.
    std::size_t rowOf(std::string_view name, std::size_t guess) {
        if (guess < m_names.size() && m_names[guess] == name) {
            return guess;
        }
        const auto [row, isNew] = m_rows.try_emplace(std::string(name), m_names.size());
        if (isNew) {
            m_names.emplace_back(name);
        }
        return row->second;
    }
    const std::vector<std::string>& names() const { return m_names; }

private:
    std::vector<std::string> m_names;
    std::unordered_map<std::string, std::size_t> m_rows;
};

} // namespace

Answer getGrid(const Call& call) {
    // The daemon does nothing else meanwhile.
    constexpr std::size_t mostCells = 250'000;
    const std::string& name = call.names.at("pipeline");
    const auto limit = TRY(call.limit());
    const auto runs = TRY(call.state.runs().list(
        {.pipeline = name, .before = TRY(call.number("before", INT64_MAX)), .limit = limit}));
    TaskRows rows;
    if (const auto pipeline = call.scheduler.pipeline(name)) {
        for (const TaskSpec& task : (*pipeline)->tasks()) {
            rows.rowOf(task.name, SIZE_MAX);
        }
    } else if (runs.empty() && pipeline.error().kind == Error::Kind::NotFound) {
        return Failure(pipeline.error());
    }

    const std::string timed = call.query("task");
    JsonArray items;
    for (auto run = runs.begin(); run != runs.end() && items.size() * rows.names().size() < mostCells;
         ++run) {
        JsonObject item = toJson(*run);
        std::string states;
        std::size_t row = SIZE_MAX;
        TRY(call.state.runs().visitTasks(
            run->context.id, [&](std::string_view task, TaskState state, std::optional<Duration> took) {
                row = rows.rowOf(task, row + 1);
                states.resize(rows.names().size(), '.');
                states[row] = static_cast<char>('0' + std::to_underlying(state));
                if (took && task == timed) {
                    item["task_seconds"] = seconds(*took);
                }
            }));
        item["states"] = states;
        items.push_back(std::move(item));
    }
    const Json next =
        items.size() < runs.size() || std::ssize(items) == limit ? items.back().at("run") : Json();
    return reply(JsonObject{{"tasks", JsonArray(rows.names().begin(), rows.names().end())},
                            {"items", std::move(items)},
                            {"next", next}});
}

Answer getTimeline(const Call& call) {
    const RunRecord run = TRY(call.state.runs().find(TRY(call.number("run"))));
    const PipelinePtr pipeline = TRY(run.definition.empty() ? call.scheduler.pipeline(run.context.pipeline)
                                                            : call.scheduler.pipelineOf(run));
    const Durations usual = TRY(call.state.runs().usualDurations(run.context.pipeline));
    std::map<std::string, JsonArray> attempts;
    for (const AttemptRecord& attempt : TRY(call.state.runs().attempts(run.context.id, std::nullopt))) {
        attempts[attempt.task].push_back(toJson(attempt, run.context.zone));
    }

    JsonObject json = toJson(run);
    auto& tasks = json["tasks"].emplace_array();
    for (const TaskSpec& spec : pipeline->tasks()) {
        const auto past = usual.find(spec.name);
        tasks.push_back(JsonObject{
            {"task", spec.name},
            {"kind", spec.kind},
            {"state",
             nameOf(tasks.size() < run.tasks.size() ? run.tasks[tasks.size()].state : TaskState::Waiting)},
            {"needs", JsonArray(spec.needs.begin(), spec.needs.end())},
            {"usual_seconds", past != usual.end() ? seconds(past->second) : 0},
            {"attempts", std::move(attempts[spec.name])}});
    }
    return reply(std::move(json));
}

} // namespace penstock::routes
