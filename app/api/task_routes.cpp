#include "app/api/routes.h"
#include "core/model/run_json.h"
#include "core/model/secret_mask.h"
#include "scheduler/process/command.h"

#include <fcntl.h>

namespace penstock::routes {
namespace {

struct FoundTask {
    RunRecord run;
    std::size_t position;

    const TaskRecord& task() const { return run.tasks[position]; }
};

Result<FoundTask> findTask(const Call& call) {
    RunRecord run = TRY(findRun(TRY(call.number("run")), call));
    const std::string& name = call.names.at("task");
    std::vector<std::string> names;
    for (const TaskRecord& task : run.tasks) {
        if (task.name == name) {
            return FoundTask{std::move(run), names.size()};
        }
        names.push_back(task.name);
    }
    const auto item =
        std::ranges::find_if(names, [&](const std::string& other) { return other.starts_with(name + "["); });
    return fail(Error::Kind::NotFound, "run {} has no task {}{}", run.context.id, excerpt(name),
                item != names.end() ? "; name one of its items, such as " + excerpt(*item)
                                    : suggestion(name, names));
}

struct Log {
    Descriptor file;
    std::int64_t size = 0;

    /// An attempt that printed nothing has no file.
    static Result<Log> open(const AttemptId& attempt, const Call& call) {
        const Path path = AttemptFiles(call.project.settings().layout(), attempt).log();
        Log log{pathExists(path) ? TRY(openFile(path, O_RDONLY)) : Descriptor()};
        log.size = std::max<off_t>(::lseek(log.file.get(), 0, SEEK_END), 0);
        return log;
    }
};

Result<Log> findLog(const Call& call) {
    const FoundTask found = TRY(findTask(call));
    const TaskRecord& task = found.task();
    const auto attempt = TRY(call.number("attempt", task.attempts));
    if (attempt > task.attempts) {
        return fail(Error::Kind::NotFound, "{} has had {} in run {}", task.name,
                    counted(task.attempts, "attempt"), found.run.context.id);
    }
    return Log::open({found.run.context.id, task.name, static_cast<int>(attempt)}, call);
}

// A template that cannot be filled in yet is shown as it is.
void addLines(const Setting& setting, const TemplateValues& values, const std::string& indent,
              std::string& text) {
    for (const Setting& entry : setting.children) {
        const bool isSql = entry.key == "sql" || entry.key == "query" || entry.key == "where";
        const auto value =
            isSql ? renderSql(entry.text, values, standardDialect()) : renderText(entry.text, values);
        text += fmt::format("{}{} {}\n", indent, setting.isList() ? "-" : entry.key + ":",
                            trimmed(value.value_or(entry.text)));
        addLines(entry, values, indent + "  ", text);
    }
}

std::string scriptOf(const Attempt& attempt) {
    const Setting& settings = attempt.spec().settings();
    const Setting& work = settings[attempt.spec().kind];
    const TemplateValues values = attempt.values();
    if (work.isScalar()) {
        return attempt.spec().isCommand()
                   ? work.text
                   : renderSql(work.text, values, standardDialect()).value_or(work.text);
    }
    std::string text;
    addLines(work, values, {}, text);
    return text;
}

} // namespace

std::string progressOf(const AttemptId& attempt, const Call& call) {
    const AttemptFiles files(call.project.settings().layout(), attempt);
    const auto awaited = call.scheduler.waits().whyWaiting(attempt);
    return awaited ? "for " + *awaited : readFile(files.progress()).value_or(files.lastLogLine());
}

Answer getTask(const Call& call) {
    const auto [run, position] = TRY(findTask(call));
    const RunContext& context = run.context;
    const TaskRecord& task = run.tasks[position];
    JsonObject json = merged({{"pipeline", context.pipeline},
                              {"run", context.id},
                              {"date", formatDate(context.date)},
                              {"slot", formatInstant(context.slot, context.zone)},
                              {"task", task.name}},
                             toJson(task, context.zone));
    auto& history = json["history"].emplace_array();
    for (const AttemptRecord& attempt : TRY(call.state.runs().attempts(context.id, task.name))) {
        const auto size = TRY(Log::open({context.id, task.name, attempt.number}, call)).size;
        history.push_back(merged(toJson(attempt, context.zone), {{"log_bytes", size}}));
    }
    json["has_logs"] = task.attempts == 0 || !hasEnded(task.state) ||
                       isFolder(call.project.settings().layout().runFolder(context.id));

    if (const auto pipeline = run.definition.empty() ? call.scheduler.pipeline(context.pipeline)
                                                     : call.scheduler.pipelineOf(run)) {
        json["kind"] = (*pipeline)->tasks()[position].kind;
        json["script"] = SecretMask(secretTexts(call.project.secrets(), call.project.settings()))
                             .apply(scriptOf({run, **pipeline, position}));
    }
    if (task.state == TaskState::Running) {
        json["progress"] = progressOf({context.id, task.name, task.attempts}, call);
    } else if (!hasEnded(task.state)) {
        putIfSet(json, "waiting_for",
                 run.state == RunState::Running
                     ? TRY(call.scheduler.whyTasksWait(run, call.actor.now))[position]
                     : call.scheduler.whyWaiting(run));
    }
    return reply(std::move(json));
}

Answer getLog(const Call& call) {
    const Log log = TRY(findLog(call));
    const auto offset = TRY(call.number("offset"));
    const auto most = std::min<std::int64_t>(TRY(call.number("bytes", INT64_MAX)), 1 << 20);
    return HttpResponse{200, readAt(log.file, offset, std::clamp<std::int64_t>(log.size - offset, 0, most)),
                        "text/plain; charset=utf-8"};
}

Answer searchLog(const Call& call) {
    // The daemon does nothing else meanwhile.
    constexpr std::int64_t mostAtOnce = 32 << 20;
    constexpr std::int64_t blockSize = 256 << 10;
    const std::string text = call.query("text");
    if (text.empty()) {
        return invalid("`text` is missing");
    }
    const Log log = TRY(findLog(call));
    std::int64_t end = std::min(TRY(call.number("before", INT64_MAX)), log.size);
    for (const auto last = std::max<std::int64_t>(end - mostAtOnce, 0); end > last;) {
        const auto start = std::max(end - blockSize, last);
        const std::string block = readAt(log.file, start, end - start + std::ssize(text) - 1);
        if (::memmem(block.data(), block.size(), text.data(), text.size()) != nullptr) {
            return reply(JsonObject{{"offset", start + block.rfind(text)}, {"next", nullptr}});
        }
        end = start;
    }
    return reply(JsonObject{{"offset", nullptr}, {"next", end > 0 ? Json(end) : Json()}});
}

} // namespace penstock::routes
