#include "core/project/reading/links.h"

#include "core/model/text.h"
#include "core/project/task_graph.h"
#include "core/project/template.h"

namespace penstock {
namespace {

struct Known {
    const Pipeline* pipeline;
    const LinkedFile* file;
};
using Index = std::map<std::string, Known, std::less<>>;

/// A wait for another pipeline's run of the same date.
struct Wait {
    Known waiter;
    std::size_t task;
    const Pipeline* target;
    std::set<std::size_t> awaited{}; ///< The target's tasks that must end first.
};

void report(const Known& where, const Setting& place, std::string message) {
    Problem problem{where.file->path, std::max(place.line, 1), std::move(message)};
    auto& problems = where.file->problems;
    constexpr std::size_t most = 20;
    if (problems.size() < most && !std::ranges::contains(problems, problem)) {
        problems.push_back(std::move(problem));
    }
}

Result<std::optional<Wait>> resolve(const Known& waiter, std::size_t task, const Index& index,
                                    std::span<const LinkedFile> files) {
    const TaskSpec& spec = waiter.pipeline->tasks()[task];
    const Setting& wait = spec.settings()["wait"];
    // A name that only a run can fill in is checked by that run.
    const auto name = renderText(wait["pipeline"].text,
                                 TemplateValues::of(waiter.pipeline->runFor({})).with("each.", spec.each));
    const auto mayHold = [&](const LinkedFile& file) {
        return file.pipelines.empty() && mayDefine(file.name, *name);
    };
    if (!name || (!index.contains(*name) && std::ranges::any_of(files, mayHold))) {
        return std::nullopt;
    }
    if (!index.contains(*name)) {
        return invalid("there is no pipeline {}{}", excerpt(*name), suggestion(*name, keysOf(index)));
    }
    const Pipeline& target = *index.find(*name)->second.pipeline;
    Wait found{waiter, task, &target};
    if (wait["task"]) {
        for (const auto named : TRY(target.tasksNamed(wait["task"].text))) {
            found.awaited.insert(named);
            std::ranges::copy(target.ancestorsOf(named), std::inserter(found.awaited, found.awaited.end()));
        }
    }
    return wait["offset"].duration().value_or(Duration()) == Duration() ? std::optional(found) : std::nullopt;
}

void reportCycles(const std::vector<Wait>& waits) {
    std::multimap<const Pipeline*, std::size_t> byPipeline;
    for (std::size_t i = 0; i < waits.size(); ++i) {
        byPipeline.emplace(waits[i].waiter.pipeline, i);
    }
    std::vector<std::vector<std::size_t>> edges(waits.size());
    for (std::size_t i = 0; i < waits.size(); ++i) {
        for (auto [other, end] = byPipeline.equal_range(waits[i].target); other != end; ++other) {
            if (waits[i].awaited.empty() || waits[i].awaited.contains(waits[other->second].task)) {
                edges[i].push_back(other->second);
            }
        }
    }
    constexpr std::size_t mostCycles = 20;
    for (const auto& cycle : findCycles(edges, mostCycles)) {
        std::vector<std::string> names;
        std::ranges::transform(cycle, std::back_inserter(names),
                               [&](std::size_t i) { return waits[i].waiter.pipeline->name; });
        for (const auto i : cycle) {
            const Setting& entry = waits[i].waiter.pipeline->tasks()[waits[i].task].settings();
            report(waits[i].waiter, entry["wait"],
                   fmt::format("tasks.{}.wait: these pipelines would wait for each other for ever: {}",
                               entry.key, join(names, " -> ")));
        }
    }
}

} // namespace

bool mayDefine(std::string_view fileName, std::string_view pipeline) {
    return pipeline.starts_with(fileName) &&
           (pipeline.size() == fileName.size() || pipeline[fileName.size()] == '.');
}

void checkLinks(std::span<const LinkedFile> files) {
    Index index;
    for (const LinkedFile& file : files) {
        for (const PipelinePtr& pipeline : file.pipelines) {
            const Known known{pipeline.get(), &file};
            if (const auto [first, isNew] = index.emplace(pipeline->name, known); !isNew) {
                const auto message = fmt::format("{} and {} would both be the pipeline {}; keep one",
                                                 first->second.file->path, file.path, pipeline->name);
                report(first->second, {}, message);
                report(known, {}, message);
            }
        }
    }
    std::vector<Wait> waits;
    for (const auto& [name, known] : index) {
        for (std::size_t task = 0; task < known.pipeline->tasks().size(); ++task) {
            const TaskSpec& spec = known.pipeline->tasks()[task];
            if (!spec.isWait() || !spec.settings()["wait"]["pipeline"]) {
                continue;
            }
            if (const auto wait = resolve(known, task, index, files); !wait) {
                report(known, spec.settings()["wait"],
                       fmt::format("tasks.{}.wait: {}", spec.settings().key, wait.error().message));
            } else if (*wait) {
                waits.push_back(**wait);
            }
        }
    }
    reportCycles(waits);
}

} // namespace penstock
