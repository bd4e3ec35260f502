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

} // namespace penstock
