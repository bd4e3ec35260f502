#include "tests/scheduler/world.h"

#include "core/model/text.h"

namespace penstock {
namespace {

std::string labelOf(const AttemptId& id) {
    return fmt::format("{}:{}", id.run, id.task);
}

} // namespace

void World::restart() {
    scheduler.reset();
    if (project) {
        must(project->refresh());
    } else {
        project = must(Project::load({files.path()}, [](const auto&) {
            return Extensions{{{"warehouse", {{}, true}}, {"embedded", {}}}, {}, {}};
        }));
    }
    runner = std::make_unique<FakeRunner>(machine);
    scheduler = std::make_unique<Scheduler>(*project, state, *runner, now);
}

void World::reload() {
    if (must(project->refresh())) {
        scheduler->projectChanged();
    }
    settle();
}

void World::settle() {
    do {
        std::ignore = scheduler->step(now);
    } while (scheduler->nextWake().value_or(Instant::max()) <= now);
}

void World::pass(Duration time) {
    for (const Instant end = now + time; now < end; settle()) {
        now = std::clamp(scheduler->nextWake().value_or(end), now, end);
    }
}

std::string World::live() const {
    std::vector<std::string> labels;
    std::ranges::transform(machine.live, std::back_inserter(labels), labelOf);
    return join(labels, " ");
}

void World::finish(std::string_view runAndTask, Outcome outcome) {
    const auto found = std::ranges::find(machine.live, runAndTask, labelOf);
    if (found == machine.live.end()) {
        throw std::runtime_error(fmt::format("{} is not among the live attempts: {}", runAndTask, live()));
    }
    machine.end(*found, outcome);
    settle();
}

std::string World::finishAll() {
    std::vector<std::string> order;
    while (!machine.live.empty()) {
        finish(order.emplace_back(labelOf(*machine.live.begin())));
    }
    return join(order, " ");
}

std::string World::states(RunId run) {
    const RunRecord record = must(state.runs().find(run));
    std::string text(nameOf(record.state));
    for (const TaskRecord& task : record.tasks) {
        text += fmt::format(" {}:{}", task.name, nameOf(task.state));
    }
    return text;
}

} // namespace penstock
