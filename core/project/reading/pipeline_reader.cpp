#include "core/project/reading/pipeline_reader.h"

#include "core/project/reading/schema.h"
#include "core/project/reading/yaml.h"

#include <unordered_map>

namespace penstock {
namespace {

std::string placeOf(const Setting& task) {
    return "tasks." + printable(task.key);
}

void readParams(const Setting& params, Pipeline& pipeline, Problems& problems) {
    std::set<std::string> variables;
    for (const Setting& param : params.children) {
        pipeline.params[param.key] = param ? std::optional(param.text) : std::nullopt;
        if (!variables.insert(toUpper(param.key)).second) {
            problems.add(param.line, fmt::format("params: two parameters would both be PENSTOCK_PARAM_{}",
                                                 printable(toUpper(param.key))));
        }
    }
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
    forbidUnless(isSql, task, "into", "is for a `sql` task");
    forbidUnless(hasInto, task, "partition", "needs `into`");
    forbidUnless(!isSql || hasInto, task, "check", "on a `sql` task needs `into`, whose new rows it checks");
    for (const auto* key : {"table", "connection"}) {
        forbidUnless(!isSql, task["check"], key,
                     "is not for the check of a `sql` task, which reads the task's new rows");
    }
    if (kind == "check" && task["check"].isMap() && task["check"].find("table") == nullptr) {
        problems.add(task["check"].line, placeOf(task) + ".check: `table` is missing");
    }
}

void linkNeeds(std::vector<TaskSpec>& tasks, Problems& problems) {
    std::unordered_map<std::string_view, std::size_t> positions;
    for (std::size_t i = 0; i < tasks.size(); ++i) {
        positions.emplace(tasks[i].name, i);
    }
    for (TaskSpec& task : tasks) {
        const Setting& needs = task.settings["needs"];
        for (const Setting& need : needs.isList() ? std::span(needs.children) : std::span(&needs, 1)) {
            if (const auto found = positions.find(need.text); found != positions.end()) {
                task.needs.push_back(found->second);
            } else if (need.isScalar() && !problems.isFull()) {
                auto names = keysOf(positions);
                std::erase(names, task.name);
                std::ranges::sort(names);
                problems.add(need.line, fmt::format("{}.needs: there is no task {}{}", placeOf(task.settings),
                                                    excerpt(need.text), suggestion(need.text, names)));
            }
        }
        std::ranges::sort(task.needs);
        task.needs.erase(std::ranges::unique(task.needs).begin(), task.needs.end());
    }
}

// Depth first, on a stack of its own, since a chain can be longer than the call stack is deep.
void reportCycles(const std::vector<TaskSpec>& tasks, Problems& problems) {
    enum class Mark : std::uint8_t { New, OnPath, Done };
    struct Step {
        std::size_t task;
        std::size_t nextNeed = 0;
    };
    std::vector<Mark> marks(tasks.size(), Mark::New);
    std::vector<Step> path;
    for (std::size_t root = 0; root < tasks.size(); ++root) {
        if (marks[root] == Mark::New) {
            path.push_back({root});
        }
        while (!path.empty() && !problems.isFull()) {
            Step& step = path.back();
            const TaskSpec& task = tasks[step.task];
            marks[step.task] = step.nextNeed < task.needs.size() ? Mark::OnPath : Mark::Done;
            if (marks[step.task] == Mark::Done) {
                path.pop_back();
                continue;
            }
            const std::size_t need = task.needs[step.nextNeed++];
            if (marks[need] == Mark::New) {
                path.push_back({need});
            } else if (marks[need] == Mark::OnPath) {
                std::string cycle = task.name;
                for (auto it = std::ranges::find(path, need, &Step::task); it != path.end(); ++it) {
                    cycle += " -> " + tasks[it->task].name;
                }
                problems.add(task.settings["needs"].line,
                             fmt::format("{}.needs: these tasks form a cycle: {}", placeOf(task.settings),
                                         printable(cycle)));
            }
        }
    }
}

} // namespace

PipelineReader::PipelineReader(const ProjectSettings& project, const Extensions& extensions,
                               bool checksReferences)
    : m_project(project),
      m_extensions(extensions),
      m_checksReferences(checksReferences),
      m_schema(builtInSchema("pipeline")),
      m_taskSchema(m_schema["$defs"]["task"]) {
    Setting properties = m_taskSchema["properties"];
    for (const auto& [kind, schema] : extensions.taskKinds) {
        properties.set(kind, {});
    }
    m_taskSchema.set("properties", std::move(properties));
}

Pipeline PipelineReader::read(const std::string& name, const Setting& file, Problems& problems,
                              std::set<Secret>& secrets) const {
    Pipeline pipeline{.name = name,
                      .zone = loadTimeZone(file["timezone"].text).value_or(m_project.zone()),
                      .dateOffsetDays = static_cast<int>(file["date_offset"].duration().value_or(Duration()) /
                                                         std::chrono::days(1)),
                      .connection = file["connection"].textOr(warehouseConnection)};
    readParams(file["params"], pipeline, problems);

    Formats formats{m_project, m_extensions, {}, secrets, m_checksReferences};
    for (const auto& [param, fallback] : pipeline.params) {
        formats.values.named["params." + param] = "x";
    }
    if (const auto named = formats("name", Setting::scalar(name)); !named) {
        problems.add(1, "the file's name is the pipeline's, and " + named.error().message);
    }
    SchemaChecker(m_schema, formats, problems).check(file, m_schema, "");
    if (file["tasks"].isMap()) {
        for (const Setting& entry : file["tasks"].children) {
            pipeline.tasks.push_back(readTask(entry, file["defaults"], formats, problems));
        }
    }
    linkNeeds(pipeline.tasks, problems);
    reportCycles(pipeline.tasks, problems);
    return pipeline;
}

TaskSpec PipelineReader::readTask(const Setting& entry, const Setting& defaults, const Formats& formats,
                                  Problems& problems) const {
    SchemaChecker(m_schema, formats, problems).check(entry, m_taskSchema, placeOf(entry));
    const auto orDefault = [&](std::string_view key) -> const Setting& {
        return entry[key] ? entry[key] : defaults[key];
    };
    TaskSpec task{.name = entry.key,
                  .kind = findKind(entry, problems),
                  .settings = entry,
                  .retries = static_cast<int>(orDefault("retries").integer().value_or(0)),
                  .retryDelay = orDefault("retry_delay").duration().value_or(Duration()),
                  .timeout = orDefault("timeout").duration()};
    if (!task.kind.empty()) {
        checkKeysFitKind(entry, task.kind, problems);
    }
    if (const auto added = m_extensions.taskKinds.find(task.kind); added != m_extensions.taskKinds.end()) {
        SchemaChecker(added->second, formats, problems)
            .check(entry[task.kind], added->second, placeOf(entry) + "." + task.kind);
    }
    if (entry["sql_file"].isScalar()) {
        inlineSqlFile(task.settings, formats, problems);
    }
    return task;
}

std::string PipelineReader::findKind(const Setting& entry, Problems& problems) const {
    std::vector<std::string> kinds = keysOf(m_extensions.taskKinds);
    kinds.insert(kinds.begin(), {"run", "sql", "sql_file", "check"});
    std::vector<std::string> given;
    std::ranges::copy_if(kinds, std::back_inserter(given),
                         [&](const auto& key) { return entry.find(key) != nullptr; });
    if (given.size() > 1 && given.front().starts_with("sql")) {
        std::erase(given, "check");
    }
    if (given.size() == 1) {
        return given.front() == "sql_file" ? "sql" : given.front();
    }
    const auto isKnown = [&](const Setting& key) {
        return m_taskSchema["properties"].find(key.key) != nullptr;
    };
    if (!given.empty()) {
        problems.add(entry.line, fmt::format("{}: a task does one thing, and this has {}", placeOf(entry),
                                             join(given, " and ")));
    } else if (!entry.isScalar() && std::ranges::all_of(entry.children, isKnown)) {
        problems.add(entry.line,
                     fmt::format("{}: a task needs one of {}", placeOf(entry), join(kinds, ", ")));
    }
    return {};
}

void PipelineReader::inlineSqlFile(Setting& task, const Formats& formats, Problems& problems) const {
    const Setting name = task["sql_file"];
    const auto result = [&]() -> Result<void> {
        const std::string text = TRY(readFile(m_project.layout().folder / name.text, largestProjectFile));
        TRY(requirePlainText(text).within(name.text));
        // As in YAML, a line break in a literal is the same whichever system saved the file.
        task.set("sql", Setting::scalar(replaceAll(withoutByteOrderMark(text), "\r\n", "\n")));
        return formats("sql", task["sql"]).within(name.text);
    }();
    if (!result) {
        problems.add(name.line, fmt::format("{}.sql_file: {}", placeOf(task), result.error().message));
    }
}

} // namespace penstock
