#include "core/project/pipeline.h"

#include "core/io/fingerprint.h"
#include "core/model/json.h"
#include "core/model/text.h"
#include "core/project/task_graph.h"

namespace penstock {
namespace {

using namespace std::chrono_literals;

bool addsToEarlierDates(const PipelineFile& file) {
    return std::ranges::any_of(file.tasks, [](const TaskSpec& task) {
        const Setting& transfer = task.settings()["transfer"];
        return task.settings()["partition"] || transfer["partition"] || transfer["mode"].text == "upsert" ||
               transfer["mode"].text == "append";
    });
}

std::optional<Date> dateOf(const Setting& setting) {
    const auto date = parseDate(setting.text);
    return date ? std::optional(*date) : std::nullopt;
}

void addParams(const Setting& params, Pipeline& pipeline) {
    for (const Setting& param : params.children) {
        pipeline.params[param.key] = param ? std::optional(param.text) : std::nullopt;
    }
}

std::vector<std::size_t> reachedFrom(std::vector<std::size_t> found, const std::vector<TaskSpec>& tasks,
                                     std::vector<std::size_t> TaskSpec::* edges) {
    std::vector<bool> isFound(tasks.size());
    for (const auto task : found) {
        isFound[task] = true;
    }
    for (std::size_t next = 0; next < found.size(); ++next) {
        for (const auto other : tasks[found[next]].*edges) {
            if (!isFound[other]) {
                isFound[other] = true;
                found.push_back(other);
            }
        }
    }
    return found;
}

} // namespace

std::string PipelineFile::stored() const {
    return toText(JsonObject{{"name", name},
                             {"contents", toJson(contents)},
                             {"secrets", toJson(Secret::toSetting(secrets))},
                             {"project", project->fingerprint()}});
}

Result<std::shared_ptr<const PipelineFile>>
PipelineFile::restore(std::string_view stored, std::shared_ptr<const ProjectSettings> project) {
    const Setting record = settingFromJson(TRY(parseJson(stored)));
    auto secrets = TRY(Secret::allFrom(record["secrets"]));
    auto file = std::make_shared<PipelineFile>(PipelineFile{record["name"].text, record["contents"],
                                                            std::move(project), std::move(secrets),
                                                            penstock::fingerprint(stored)});
    file->tasks = TRY(expandTasks(file->contents));
    return file;
}

std::vector<PipelinePtr> Pipeline::allOf(const std::shared_ptr<const PipelineFile>& file,
                                         std::string_view only) {
    const Setting& contents = file->contents;
    Pipeline base{.name = file->name,
                  .file = file,
                  .zone = loadTimeZone(contents["timezone"].text).value_or(file->project->zone()),
                  .dateOffsetDays = static_cast<int>(contents["date_offset"].duration().value_or(0ms) / 24h),
                  .missed = fromName<Missed>(contents["missed"].text)
                                .value_or(addsToEarlierDates(*file) ? Missed::All : Missed::Last),
                  .maxRuns = static_cast<int>(contents["max_runs"].integer().value_or(1))};
    if (auto rule = Timetable::parseRule(contents["schedule"].text)) {
        base.timetable = Timetable{
            std::move(*rule), base.zone, dateOf(contents["start_date"]), dateOf(contents["end_date"]),
            contents["calendar"] ? std::make_shared<const Calendar>(contents["calendar"]) : nullptr};
    }
    if (const auto deadline = DueTime::parse(contents["deadline"].text)) {
        base.deadline = *deadline;
    }
    addParams(contents["params"], base);
    std::vector<PipelinePtr> pipelines;
    for (const Setting& instance : contents["instances"].children) {
        if (std::string name = base.name + "." + instance.key; only.empty() || only == name) {
            auto pipeline = std::make_shared<Pipeline>(base);
            pipeline->name = std::move(name);
            addParams(instance, *pipeline);
            pipelines.push_back(std::move(pipeline));
        }
    }
    return contents["instances"] ? pipelines : std::vector{std::make_shared<const Pipeline>(std::move(base))};
}

bool Pipeline::everyDateMatters() const {
    return missed == Missed::All || addsToEarlierDates(*file);
}

std::string Pipeline::connectionOf(const TaskSpec& task) const {
    return task.settings()["connection"].textOr(file->contents["connection"].textOr(warehouseConnection));
}

Result<std::vector<std::size_t>> Pipeline::tasksNamed(std::string_view taskName) const {
    std::vector<std::size_t> found;
    for (std::size_t task = 0; task < tasks().size(); ++task) {
        if (tasks()[task].name == taskName || tasks()[task].settings().key == taskName) {
            found.push_back(task);
        }
    }
    if (found.empty()) {
        return fail(Error::Kind::NotFound, "{} has no task {}{}", name, excerpt(taskName),
                    suggestion(taskName, file->contents["tasks"].keys()));
    }
    return found;
}

Result<std::size_t> Pipeline::checkNamed(std::string_view taskName) const {
    const auto positions = TRY(tasksNamed(taskName));
    const TaskSpec& first = tasks()[positions.front()];
    if (!first.settings()["check"]) {
        return invalid("{} has no check", printable(taskName));
    }
    if (positions.size() > 1) {
        return invalid("{} has a for_each, so name one item, such as {}", taskName, printable(first.name));
    }
    return positions.front();
}

std::vector<std::size_t> Pipeline::ancestorsOf(std::size_t task) const {
    return reachedFrom(tasks()[task].needs, tasks(), &TaskSpec::needs);
}

std::vector<std::size_t> Pipeline::withDescendants(std::vector<std::size_t> roots) const {
    return reachedFrom(std::move(roots), tasks(), &TaskSpec::dependents);
}

RunContext Pipeline::runFor(Instant slot) const {
    RunContext run;
    run.pipeline = name;
    run.zone = zone;
    run.byHand = false;
    run.slot = slot;
    run.date = dateAt(slot, zone) + dateOffsetDays;
    run.params = paramsWith({});
    return run;
}

Params Pipeline::paramsWith(Params given) const {
    for (const auto& [param, fallback] : params) {
        if (fallback) {
            given.try_emplace(param, *fallback);
        }
    }
    return given;
}

Result<RunContext> Pipeline::runByHand(const RunRequest& request, Instant now) const {
    Instant slot = std::chrono::floor<std::chrono::seconds>(now);
    if (request.date) {
        const auto slots = slotsOf(*request.date, 1);
        slot = slots.empty() ? startOfDay(*request.date - dateOffsetDays, zone) : slots.front();
    }
    RunContext run = runFor(slot);
    run.date = request.date.value_or(run.date);
    run.byHand = true;
    run.allowed = request.allowed;
    run.isFull = request.isFull;
    run.givenParams = request.params;
    for (const auto& [given, value] : request.params) {
        if (!params.contains(given)) {
            return invalid("pipeline {} has no parameter {}{}", name, excerpt(given),
                           suggestion(given, keysOf(params)));
        }
        run.params[given] = value;
    }
    for (const auto& [param, fallback] : params) {
        if (!run.params.contains(param)) {
            return invalid("parameter {0} has no default; give it with --param {0}=VALUE", param);
        }
    }
    const Date today = dateAt(now, zone);
    if (run.date > today + std::max(dateOffsetDays, 0) && !run.allows(Guard::Future)) {
        return invalid("{} is after today ({} in {}), and what it wrote would keep out every run until then; "
                       "--allow future runs it anyway",
                       formatDate(run.date), formatDate(today), zone.name());
    }
    return run;
}

std::vector<Instant> Pipeline::slotsOf(Date date, std::size_t most) const {
    std::vector<Instant> slots;
    if (timetable) {
        Timetable oneDay = *timetable;
        oneDay.start = oneDay.end = date - dateOffsetDays;
        for (auto slot = oneDay.next(Instant::min()); slot && slots.size() < most;
             slot = oneDay.next(*slot)) {
            slots.push_back(*slot);
        }
    }
    return slots;
}

} // namespace penstock
