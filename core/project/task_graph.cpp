#include "core/project/task_graph.h"

#include "core/model/text.h"
#include "core/project/template.h"

#include <unordered_map>

namespace penstock {
namespace {

constexpr std::size_t mostTasks = 100'000;
constexpr std::size_t mostNeeds = 2'000'000;

Failure tooManyTasks() {
    return invalid("a pipeline may have {} tasks, counting each item of a for_each", grouped(mostTasks));
}

bool mentionsOutputs(const Setting& setting) {
    return (firstTemplate(setting.text) && setting.text.contains("tasks.")) ||
           std::ranges::any_of(setting.children, mentionsOutputs);
}

TaskSpec specOf(const Setting& entry, const Setting& contents) {
    const auto orDefault = [&](std::string_view key) -> const Setting& {
        return entry[key] ? entry[key] : contents["defaults"][key];
    };
    const auto kinds = kindsIn(entry);
    const auto deadline = DueTime::parse(entry["deadline"].text);
    return {.name = entry.key,
            .kind = kinds.empty() ? "" : kinds.front(),
            .entry = &entry,
            .when = fromName<When>(entry["when"].text).value_or(When::Succeeded),
            .pool = orDefault("pool").text,
            .priority = static_cast<int>(
                entry["priority"].integer().value_or(contents["priority"].integer().value_or(0))),
            .retries = static_cast<int>(orDefault("retries").integer().value_or(0)),
            .retryDelay = orDefault("retry_delay").duration().value_or(Duration()),
            .timeout = orDefault("timeout").duration(),
            .deadline = deadline ? std::optional(*deadline) : std::nullopt,
            .usesOutputs = mentionsOutputs(entry)};
}

// One task for each combination of the lists' items.
Result<std::vector<TaskSpec>> spread(TaskSpec task) {
    const Setting& lists = task.settings()["for_each"];
    std::vector<TaskSpec> items{std::move(task)};
    for (const Setting& list : lists.children) {
        if (items.size() * list.children.size() > mostTasks) {
            return tooManyTasks();
        }
        for (const TaskSpec& base : std::exchange(items, {})) {
            for (const Setting& value : list.children) {
                TaskSpec& item = items.emplace_back(base);
                item.name += (&list == &lists.children.front() ? "[" : ",") + value.text +
                             (&list == &lists.children.back() ? "]" : "");
                item.each[list.key] = value.text;
            }
        }
    }
    return items;
}

} // namespace

std::vector<std::string> kindsIn(const Setting& entry) {
    static const auto modifiers = split("description needs when for_each pool priority retries retry_delay "
                                        "timeout deadline env into partition connection",
                                        ' ');
    std::vector<std::string> kinds = entry.keys();
    const bool isSql = entry.find("sql") != nullptr || entry.find("sql_file") != nullptr;
    std::erase_if(kinds, [&](const std::string& key) {
        return std::ranges::contains(modifiers, key) || (isSql && key == "check");
    });
    return kinds;
}

Result<std::vector<TaskSpec>> expandTasks(const Setting& contents) {
    std::vector<TaskSpec> tasks;
    std::unordered_map<std::string_view, std::pair<std::size_t, std::size_t>> positions;
    for (const Setting& entry : contents["tasks"].children) {
        const std::size_t first = tasks.size();
        std::ranges::move(TRY(spread(specOf(entry, contents))), std::back_inserter(tasks));
        if (tasks.size() > mostTasks) {
            return tooManyTasks();
        }
        positions[entry.key] = {first, tasks.size()};
    }
    const bool areOutputsUsed = std::ranges::any_of(tasks, &TaskSpec::usesOutputs);
    for (TaskSpec& task : tasks) {
        task.givesOutputs =
            areOutputsUsed || join(task.settings()["run"].texts(), " ").contains("PENSTOCK_OUTPUT");
    }
    std::size_t needCount = 0;
    for (std::size_t task = 0; task < tasks.size(); ++task) {
        const auto names = tasks[task].settings()["needs"].texts();
        for (const std::string& name : std::set(names.begin(), names.end())) {
            const auto [first, end] =
                positions.contains(name) ? positions.at(name) : std::pair<std::size_t, std::size_t>();
            needCount += end - first;
            if (needCount > mostNeeds) {
                return invalid("a pipeline's tasks may have {} needs in all; put one task between two long "
                               "for_each lists",
                               grouped(mostNeeds));
            }
            for (std::size_t need = first; need < end; ++need) {
                tasks[task].needs.push_back(need);
                tasks[need].dependents.push_back(task);
            }
        }
    }
    return tasks;
}

// Depth first, on a stack of its own, since a chain can be longer than the call stack is deep.
std::vector<std::vector<std::size_t>> findCycles(std::span<const std::vector<std::size_t>> edges,
                                                 std::size_t most) {
    enum class Mark : std::uint8_t { New, OnPath, Done };
    std::vector<Mark> marks(edges.size(), Mark::New);
    std::vector<std::size_t> edgesTaken(edges.size());
    std::vector<std::vector<std::size_t>> cycles;
    for (std::size_t root = 0; root < edges.size(); ++root) {
        for (std::vector path{root}; !path.empty() && cycles.size() < most;) {
            const std::size_t node = path.back();
            marks[node] = edgesTaken[node] < edges[node].size() ? Mark::OnPath : Mark::Done;
            if (marks[node] == Mark::Done) {
                path.pop_back();
                continue;
            }
            const std::size_t next = edges[node][edgesTaken[node]++];
            if (marks[next] == Mark::New) {
                path.push_back(next);
            } else if (marks[next] == Mark::OnPath) {
                auto& cycle = cycles.emplace_back(1, node);
                cycle.insert(cycle.end(), std::ranges::find(path, next), path.end());
            }
        }
    }
    return cycles;
}

} // namespace penstock
