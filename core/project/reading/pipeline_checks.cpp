#include "core/project/reading/pipeline_checks.h"

#include "core/model/text.h"
#include "core/project/task_graph.h"

namespace penstock {
namespace {

// Each run of a schedule, and each instance, must be able to fill in every parameter.
void checkParamsAreGiven(const Setting& contents, const std::set<std::string>& names, Problems& problems) {
    const Setting none;
    const auto instances =
        contents["instances"].isMap() ? std::span(contents["instances"].children) : std::span(&none, 1);
    for (const Setting& instance : instances) {
        for (const std::string& name : names) {
            const Setting* declared = contents["params"].find(name);
            if (instance[name] || (declared != nullptr && (*declared || !contents["schedule"]))) {
                continue;
            }
            if (&instance == &none) {
                problems.add(contents["params"][name].line,
                             fmt::format("params.{}: needs a default, since the pipeline has a schedule",
                                         printable(name)));
            } else {
                problems.add(instance.line,
                             fmt::format("instances.{}: `{}` is missing, and `params` has no default for it",
                                         printable(instance.key), printable(name)));
            }
        }
    }
}

} // namespace

std::string placeOf(const Setting& task) {
    return "tasks." + printable(task.key);
}

std::set<std::string> checkParamsAndSchedule(const Setting& contents, Problems& problems) {
    std::set<std::string> names;
    std::set<std::string> variables;
    const auto addAll = [&](const Setting& params) {
        for (const Setting& param : params.children) {
            if (params.isMap() && names.insert(param.key).second &&
                !variables.insert(toUpper(param.key)).second) {
                problems.add(param.line, fmt::format("params: two parameters would both be PENSTOCK_PARAM_{}",
                                                     printable(toUpper(param.key))));
            }
        }
    };
    addAll(contents["params"]);
    std::ranges::for_each(contents["instances"].children, addAll);
    checkParamsAreGiven(contents, names, problems);
    for (const char* key : {"missed", "calendar", "start_date", "end_date"}) {
        if (contents[key] && contents.find("schedule") == nullptr) {
            problems.add(contents[key].line, fmt::format("`{}` needs a `schedule`", key));
        }
    }
    if (contents["end_date"] && contents["end_date"].text < contents["start_date"].text) {
        problems.add(contents["end_date"].line, "end_date: is before the start_date");
    }
    return names;
}

void checkKeysFitKind(const Setting& task, const std::string& kind, Problems& problems) {
    const auto forbidUnless = [&](bool fits, const Setting& map, std::string_view key,
                                  std::string_view reason) {
        if (const Setting* entry = map.find(key); entry != nullptr && !fits) {
            problems.add(entry->line, fmt::format("{}: `{}` {}", placeOf(task), key, reason));
        }
    };
    const bool isSql = kind == "sql";
    const bool hasInto = task.find("into") != nullptr;
    forbidUnless(kind == "run", task, "env", "is for a `run` task");
    forbidUnless(kind != "run", task, "connection", "is not for a `run` task");
    forbidUnless(kind != "wait", task, "pool", "is not for a `wait`, which holds no slot");
    forbidUnless(task.find("needs") != nullptr, task, "when", "needs `needs`");
    forbidUnless(isSql, task, "into", "is for a `sql` task");
    forbidUnless(hasInto, task, "partition", "needs `into`");
    forbidUnless(!isSql || hasInto, task, "check", "on a `sql` task needs `into`, whose new rows it checks");
    for (const auto* key : {"table", "connection"}) {
        forbidUnless(!isSql, task["check"], key,
                     "is not for the check of a `sql` task, which reads the task's new rows");
    }
    if (const Setting& check = task["check"]; kind == "check" && check.isMap() && !check["table"]) {
        const auto& rules = check["rules"].children;
        const auto needsTable = [](const Setting& rule) { return !rule["reconcile"]["counters"]; };
        if (rules.empty() || std::ranges::any_of(rules, needsTable)) {
            problems.add(check.line, placeOf(task) + ".check: `table` is missing");
        } else {
            for (const auto* key : {"where", "connection", "group_by"}) {
                forbidUnless(false, check, key, "needs a `table`");
            }
        }
    }
}

NeedsGraph::NeedsGraph(const Setting& tasks, Problems& problems) : m_tasks(tasks) {
    for (const Setting& task : tasks.children) {
        m_positions.emplace(task.key, m_positions.size());
    }
    for (const Setting& task : tasks.children) {
        auto& edges = m_needs.emplace_back();
        const Setting& needs = task["needs"];
        for (const Setting& need : needs.isList() ? std::span(needs.children) : std::span(&needs, 1)) {
            if (const auto found = m_positions.find(need.text); found != m_positions.end()) {
                edges.push_back(found->second);
            } else if (need.isScalar() && !problems.isFull()) {
                auto names = keysOf(m_positions);
                std::erase(names, task.key);
                problems.add(need.line, fmt::format("{}.needs: there is no task {}{}", placeOf(task),
                                                    excerpt(need.text), suggestion(need.text, names)));
            }
        }
    }
    constexpr std::size_t mostCycles = 20;
    for (const auto& cycle : findCycles(m_needs, mostCycles)) {
        std::vector<std::string> names;
        std::ranges::transform(cycle, std::back_inserter(names),
                               [&](std::size_t task) { return tasks.children[task].key; });
        const Setting& task = tasks.children[cycle.front()];
        problems.add(task["needs"].line, fmt::format("{}.needs: these tasks form a cycle: {}", placeOf(task),
                                                     printable(join(names, " -> "))));
    }
}

Result<void> NeedsGraph::checkOutputUse(std::size_t task, std::string_view nameAndKey) const {
    const auto name = nameAndKey.substr(0, nameAndKey.rfind('.'));
    const auto source = m_positions.find(name);
    if (name == nameAndKey) {
        return invalid("an output is written tasks.TASK.KEY");
    }
    if (source == m_positions.end()) {
        return invalid("there is no task {}{}", excerpt(name), suggestion(name, keysOf(m_positions)));
    }
    if (const Setting& entry = m_tasks.children[source->second]; !entry["run"] || entry["for_each"]) {
        return invalid("only a `run` task without `for_each` has outputs");
    }
    std::set<std::size_t> seen;
    for (std::vector open{task}; !open.empty();) {
        const std::size_t next = open.back();
        open.pop_back();
        for (const auto need : m_needs[next]) {
            if (need == source->second) {
                return {};
            }
            if (seen.insert(need).second) {
                open.push_back(need);
            }
        }
    }
    return invalid("{} may not have ended by then; add it to `needs`", name);
}

} // namespace penstock
