#include "scheduler/runner.h"

namespace penstock {

Params Attempt::extraValues() const {
    Params values;
    for (const auto& [name, value] : spec().each) {
        values["each." + name] = value;
    }
    for (std::size_t other = 0; spec().usesOutputs && other < run.tasks.size(); ++other) {
        for (const auto& [key, value] : run.tasks[other].report.outputs) {
            values[fmt::format("tasks.{}.{}", run.tasks[other].name, key)] = value;
        }
    }
    return values;
}

std::string targetOf(const TaskSpec& task, const RunContext& run) {
    const Setting& to = task.settings()["transfer"]["to"];
    const std::string table =
        to.isMap() ? to["connection"].textOr(warehouseConnection) + ":" + to["table"].text : to.text;
    return renderText(table, TemplateValues::of(run).with("each.", task.each)).value_or(table);
}

} // namespace penstock
