#include "monitor/probes/look.h"

#include "core/model/json.h"

namespace penstock {

Errands::Order lookOrder(const ProbeSpec& probe, const ProjectSettings& project, const Path& program,
                         const std::string& memory) {
    return {{{program, "probe"}, environmentWithout({})},
            toText(JsonObject{
                {"probe", toJson(probe.settings)}, {"memory", memory}, {"project", project.stored()}}),
            probe.timeout()};
}

Findings findingsOf(const Errands::Ending& ending, const std::string& memory) {
    if (!ending.failure.empty()) {
        return {ending.failure, {}, memory};
    }
    // Libraries may have printed lines before it.
    return Findings::fromText(split(trimmed(ending.output), '\n').back())
        .value_or(Findings{"it gave no answer", {}, memory});
}

} // namespace penstock
