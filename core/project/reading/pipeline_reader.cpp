#include "core/project/reading/pipeline_reader.h"

#include "core/io/fingerprint.h"
#include "core/model/text.h"
#include "core/project/reading/pipeline_checks.h"
#include "core/project/reading/schema.h"
#include "core/project/reading/yaml.h"
#include "core/project/task_graph.h"

namespace penstock {

PipelineReader::PipelineReader(std::shared_ptr<const ProjectSettings> project, const Extensions& extensions,
                               bool checksReferences)
    : m_project(std::move(project)),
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

std::vector<PipelinePtr> PipelineReader::read(const std::string& name, Setting contents,
                                              const Findings& findings) const {
    Problems& problems = findings.problems;
    const auto file = std::make_shared<PipelineFile>(PipelineFile{name, std::move(contents), m_project});
    Formats formats{*m_project, m_extensions, {}, file->secrets, m_checksReferences};
    for (const std::string& param : checkParamsAndSchedule(file->contents, problems)) {
        formats.values.named["params." + param] = "x";
    }
    if (const auto named = formats("name", Setting::scalar(name)); !named) {
        problems.add(1, "the file's name is the pipeline's, and " + named.error().message);
    }
    SchemaChecker(m_schema, formats, problems).check(file->contents, m_schema, "");
    if (file->contents["calendar"].isScalar()) {
        inlineCalendar(file->contents, formats, findings);
    }
    if (file->contents["tasks"].isMap()) {
        Setting& tasks = *std::ranges::find(file->contents.children, "tasks", &Setting::key);
        const NeedsGraph graph(tasks, problems);
        for (std::size_t task = 0; task < tasks.children.size(); ++task) {
            Formats ofTask = formats;
            for (const std::string& key : tasks.children[task]["for_each"].keys()) {
                ofTask.values.named["each." + key] = "x";
            }
            ofTask.values.checkOutput = [&](std::string_view output) {
                return graph.checkOutputUse(task, output);
            };
            checkTask(tasks.children[task], ofTask, findings);
        }
    }
    findings.secrets.insert(file->secrets.begin(), file->secrets.end());
    auto tasks = problems.isEmpty() ? expandTasks(file->contents) : std::vector<TaskSpec>();
    if (!tasks) {
        problems.add(file->contents["tasks"].line, tasks.error().message);
    }
    std::set<std::string_view> names;
    for (const TaskSpec& task : tasks ? std::span(*tasks) : std::span<TaskSpec>()) {
        if (!names.insert(task.name).second) {
            problems.add(task.settings().line,
                         fmt::format("two items of a for_each would both be named {}", printable(task.name)));
        }
    }
    if (!problems.isEmpty()) {
        return {};
    }
    file->tasks = std::move(*tasks);
    file->fingerprint = fingerprint(file->stored());
    return Pipeline::allOf(file);
}

void PipelineReader::checkTask(Setting& entry, const Formats& formats, const Findings& findings) const {
    Problems& problems = findings.problems;
    SchemaChecker(m_schema, formats, problems).check(entry, m_taskSchema, placeOf(entry));
    const std::string kind = checkKind(entry, problems);
    if (!kind.empty()) {
        checkKeysFitKind(entry, kind, problems);
    }
    if (const auto added = m_extensions.taskKinds.find(kind); added != m_extensions.taskKinds.end()) {
        SchemaChecker(added->second, formats, problems)
            .check(entry[kind], added->second, placeOf(entry) + "." + kind);
    }
    if (entry["sql_file"].isScalar()) {
        inlineSqlFile(entry, formats, findings);
    }
}

std::string PipelineReader::checkKind(const Setting& entry, Problems& problems) const {
    std::vector<std::string> given = kindsIn(entry);
    const auto unknown = std::erase_if(
        given, [&](const auto& key) { return m_taskSchema["properties"].find(key) == nullptr; });
    if (unknown > 0 && given.empty() && !m_extensions.unreadable.empty()) {
        problems.add(entry.line, fmt::format("{}: its kind may be that of a plugin that cannot be used: {}",
                                             placeOf(entry), join(m_extensions.unreadable, "; ")));
    }
    if (given.size() == 1) {
        return given.front() == "sql_file" ? "sql" : given.front();
    }
    if (!given.empty()) {
        problems.add(entry.line, fmt::format("{}: a task does one thing, and this has {}", placeOf(entry),
                                             join(given, " and ")));
    } else if (!entry.isScalar() && unknown == 0) {
        std::vector<std::string> kinds = keysOf(m_extensions.taskKinds);
        kinds.insert(kinds.begin(), {"run", "sql", "sql_file", "check", "wait"});
        problems.add(entry.line,
                     fmt::format("{}: a task needs one of {}", placeOf(entry), join(kinds, ", ")));
    }
    return {};
}

void PipelineReader::inlineSqlFile(Setting& task, const Formats& formats, const Findings& findings) const {
    const Setting name = task["sql_file"];
    const auto result = [&]() -> Result<void> {
        const std::string text =
            TRY(readFile(findings.inputs.add(m_project->layout().folder / name.text), largestProjectFile));
        TRY(requirePlainText(text).within(name.text));
        std::erase_if(task.children, [](const Setting& entry) { return entry.key == "sql_file"; });
        // As in YAML, a line break in a literal is the same whichever system saved the file.
        task.set("sql", Setting::scalar(replaceAll(withoutByteOrderMark(text), "\r\n", "\n")));
        return formats("sql", task["sql"]).within(name.text);
    }();
    if (!result) {
        findings.problems.add(name.line,
                              fmt::format("{}.sql_file: {}", placeOf(task), result.error().message));
    }
}

void PipelineReader::inlineCalendar(Setting& contents, const Formats& formats,
                                    const Findings& findings) const {
    static const Setting schema = builtInSchema("calendar");
    const Setting name = contents["calendar"];
    Problems problems(printable(name.text));
    if (auto calendar = readYamlFile(findings.inputs.add(m_project->layout().folder / name.text), problems)) {
        SchemaChecker(schema, formats, problems).check(*calendar, schema, "");
        contents.set("calendar", std::move(*calendar));
    }
    for (const Problem& problem : problems.take()) {
        findings.problems.add(name.line, "calendar: " + problem.text());
    }
}

} // namespace penstock
