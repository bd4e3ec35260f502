#include "monitor/raising/impact.h"

#include <deque>

namespace penstock {
namespace {

RunContext runOn(const Pipeline& pipeline, Date date) {
    return pipeline.runFor(startOfDay(date - pipeline.dateOffsetDays, pipeline.zone));
}

/// `roots`, then all that cannot run without them. Tasks in `isHeld` are left out, and the others join it.
std::vector<std::size_t> heldBy(const Pipeline& pipeline, std::vector<std::size_t> roots,
                                std::vector<bool>& isHeld) {
    isHeld.resize(pipeline.tasks().size());
    const auto isNew = [&](std::size_t task) {
        const bool wasHeld = isHeld[task];
        isHeld[task] = true;
        return !wasHeld;
    };
    std::erase_if(roots, std::not_fn(isNew));
    for (std::size_t next = 0; next < roots.size(); ++next) {
        for (const auto dependent : pipeline.tasks()[roots[next]].dependents) {
            if (pipeline.tasks()[dependent].when == When::Succeeded && isNew(dependent)) {
                roots.push_back(dependent);
            }
        }
    }
    return roots;
}

} // namespace

std::optional<Awaited> Awaited::of(const TaskSpec& task, const RunContext& run) {
    const Setting& wait = task.settings()["wait"];
    if (!wait["pipeline"]) {
        return std::nullopt;
    }
    return Awaited{
        renderText(wait["pipeline"].text, TemplateValues::of(run).with("each.", task.each)).value_or(""),
        wait["task"].text,
        static_cast<int>(wait["offset"].duration().value_or(Duration()) / std::chrono::days(1))};
}

void Impact::describeIn(Alert& alert) const {
    if (taskCount > 0) {
        std::vector<std::string> parts;
        if (!tasks.empty()) {
            parts.push_back(someOf(tasks));
        }
        if (!pipelines.empty()) {
            parts.push_back(fmt::format("in the {} {}", pipelines.size() == 1 ? "pipeline" : "pipelines",
                                        someOf(pipelines)));
        }
        alert.details += fmt::format("\nBlocks {}: {}", counted(taskCount, "task"), join(parts, "; "));
        alert.facts["blocked"] = std::to_string(taskCount);
    }
    if (!staleTables.empty()) {
        alert.facts["stale"] = someOf(std::vector(staleTables.begin(), staleTables.end()));
        alert.details += "\nStale served tables: " + alert.facts["stale"];
    }
}

const std::vector<Dependencies::Waiter>& Dependencies::waitersFor(const std::string& pipeline) {
    if (!m_waiters) {
        m_waiters.emplace();
        for (const auto& [name, entry] : m_scheduler.roster().entries()) {
            for (std::size_t task = 0; entry.pipeline && task < entry.pipeline->tasks().size(); ++task) {
                const TaskSpec& spec = entry.pipeline->tasks()[task];
                if (const auto awaited =
                        spec.isWait() ? Awaited::of(spec, entry.pipeline->runFor({})) : std::nullopt) {
                    (*m_waiters)[awaited->pipeline].push_back({entry.pipeline, task, *awaited});
                }
            }
        }
    }
    return (*m_waiters)[pipeline];
}

Result<Impact> Dependencies::impactOf(const Pipeline& pipeline, const RunContext& run,
                                      std::vector<std::size_t> roots) {
    struct Step {
        const Pipeline* pipeline;
        RunContext run;
        std::vector<std::size_t> roots;
    };
    Impact impact;
    std::map<std::string, std::vector<bool>> isHeld;
    const std::size_t rootCount = roots.size();
    for (std::deque<Step> steps{{&pipeline, run, std::move(roots)}}; !steps.empty(); steps.pop_front()) {
        const Step& step = steps.front();
        const bool isOwn = isHeld.empty();
        if (!isOwn && !isHeld.contains(step.run.pipeline)) {
            impact.pipelines.push_back(step.run.pipeline);
        }
        const auto held = heldBy(*step.pipeline, step.roots, isHeld[step.run.pipeline]);
        std::set<std::string> names;
        for (std::size_t i = 0; i < held.size(); ++i) {
            const TaskSpec& task = step.pipeline->tasks()[held[i]];
            names.insert({"", task.name, task.settings().key});
            impact.staleTables.insert(targetOf(task, step.run));
            impact.taskCount += !isOwn || i >= rootCount ? 1 : 0;
            if (isOwn && i >= rootCount) {
                impact.tasks.push_back(task.name);
            }
        }
        for (const auto& [waiting, task, awaited] : waitersFor(step.run.pipeline)) {
            const Date date = step.run.date - awaited.offsetDays;
            if (names.contains(awaited.task) && waiting->name != run.pipeline &&
                TRY(m_state.runs().list(
                        {.pipeline = waiting->name, .state = RunState::Succeeded, .date = date, .limit = 1}))
                    .empty()) {
                steps.push_back({waiting.get(), runOn(*waiting, date), {task}});
            }
        }
    }
    impact.staleTables.erase("");
    return impact;
}

Result<std::int64_t> Dependencies::failureBehind(const TaskSpec& task, const RunContext& run) {
    std::set<const TaskSpec*> seen{&task};
    for (std::deque<std::pair<const TaskSpec*, RunContext>> waits{{&task, run}}; !waits.empty();
         waits.pop_front()) {
        const auto awaited = Awaited::of(*waits.front().first, waits.front().second);
        const auto entry = m_scheduler.roster().entries().find(awaited ? awaited->pipeline : "");
        if (entry == m_scheduler.roster().entries().end() || !entry->second.pipeline) {
            continue;
        }
        const Pipeline& pipeline = *entry->second.pipeline;
        const Date date = waits.front().second.date + awaited->offsetDays;
        std::set<std::string_view> needed;
        const auto need = [&](const TaskSpec& spec) {
            if (needed.insert(spec.name).second && spec.isWait() && seen.insert(&spec).second) {
                waits.emplace_back(&spec, runOn(pipeline, date));
            }
        };
        if (awaited->task.empty()) {
            std::ranges::for_each(pipeline.tasks(), need);
        }
        for (const auto position : pipeline.tasksNamed(awaited->task).value_or(std::vector<std::size_t>())) {
            need(pipeline.tasks()[position]);
            std::ranges::for_each(pipeline.ancestorsOf(position),
                                  [&](std::size_t other) { need(pipeline.tasks()[other]); });
        }
        for (const Alert& alert : TRY(m_state.alerts().firingFor(pipeline.name, std::nullopt))) {
            const bool isFailure =
                alert.kind() == AlertKind::TaskFailed || alert.kind() == AlertKind::QualityFailed;
            const bool isOfItself =
                pipeline.name == run.pipeline && alert.label("task") == task.name && date == run.date;
            if (isFailure && !isOfItself && alert.stamp && alert.stamp->date == date &&
                needed.contains(alert.label("task"))) {
                return alert.cause != 0 ? alert.cause : alert.id;
            }
        }
    }
    return 0;
}

std::optional<std::size_t> builderOf(const Pipeline& pipeline, const RunRecord& run, std::size_t gate) {
    const bool isRefused = std::ranges::any_of(run.tasks[gate].report.rules, [](const RuleResult& rule) {
        return rule.reading.verdict == Verdict::Fail || rule.reading.verdict == Verdict::NoData;
    });
    if (!isRefused || pipeline.tasks()[gate].kind != "check") {
        return std::nullopt;
    }
    const auto& checked = run.tasks[gate].report.checked;
    const auto ancestors = pipeline.ancestorsOf(gate);
    const auto writer = std::ranges::find_if(ancestors, [&](std::size_t task) {
        return std::ranges::any_of(run.tasks[task].report.written, [&](const TableVersion& written) {
            return std::ranges::contains(checked, written.table, &TableVersion::table);
        });
    });
    // A command does not say what it writes, so the nearest task that can write stands in.
    const auto builder =
        writer != ancestors.end() ? writer : std::ranges::find_if(ancestors, [&](std::size_t task) {
            const TaskSpec& spec = pipeline.tasks()[task];
            return spec.isCommand() || (spec.kind == "sql" && !spec.settings()["into"]);
        });
    return builder != ancestors.end() ? std::optional(*builder) : std::nullopt;
}

std::string retryCommandFor(const Pipeline& pipeline, const RunRecord& run, std::size_t task) {
    const auto builder = builderOf(pipeline, run, task);
    return fmt::format("penstock retry {}{}", run.context.id,
                       builder ? " --from " + shellWord(run.tasks[*builder].name) : "");
}

std::string shellWord(const std::string& text) {
    const bool isPlain =
        std::ranges::all_of(text, [](char c) { return isWordByte(c) || c == '-' || c == '.'; });
    return isPlain ? text : "'" + replaceAll(printable(text), "'", R"('\'')") + "'";
}

std::string someOf(std::span<const std::string> names, std::size_t most) {
    return printable(join(names.first(std::min(names.size(), most)), ", ")) +
           (names.size() > most ? fmt::format(" and {} more", grouped(std::ssize(names) - most)) : "");
}

} // namespace penstock
