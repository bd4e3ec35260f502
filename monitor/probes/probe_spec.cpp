#include "monitor/probes/probe_spec.h"

namespace penstock {

std::vector<ProbeSpec> ProbeSpec::allOf(const ProjectSettings& project) {
    Setting all = project.file()["probes"];
    const auto addBuiltIn = [&](const std::string& name, std::string_view kind, const std::string& subject) {
        const auto isOfSubject = [&](const Setting& probe) { return probe[kind].text == subject; };
        if (all.find(name) == nullptr && std::ranges::none_of(all.children, isOfSubject)) {
            Setting probe;
            probe.set(kind, Setting::scalar(subject));
            probe.set("failures", Setting::scalar("3"));
            all.set(name, std::move(probe));
        }
    };
    addBuiltIn("disk", "disk", ".");
    for (const std::string& name : project.connections().keys()) {
        if (name != warehouseConnection && name != embeddedConnection) {
            addBuiltIn(name, "connection", name);
        }
    }

    std::vector<ProbeSpec> probes;
    for (const Setting& probe : all.children) {
        for (const char* kind : {"connection", "disk", "run", "log"}) {
            if (probe[kind] && probe["enabled"].boolean() != false) {
                probes.push_back({probe.key, kind, probe});
            }
        }
    }
    return probes;
}

std::string ProbeSpec::breachIn(const Figures& figures) const {
    for (const std::string_view side : {"min", "max"}) {
        for (const Setting& limit : settings[side].children) {
            const auto figure = figures.find(limit.key);
            if (figure == figures.end()) {
                return fmt::format("it has no figure {}{}", excerpt(limit.key),
                                   suggestion(limit.key, keysOf(figures)));
            }
            const double bound = parseNumber<double>(limit.text).value_or(0);
            if (side == "min" ? figure->second < bound : figure->second > bound) {
                return fmt::format("{} is {}, {} the {} of {}", limit.key, figure->second,
                                   side == "min" ? "below" : "above", side, limit.text);
            }
        }
    }
    return {};
}

Alert ProbeSpec::alert(std::string_view problem) const {
    Labels labels{{"probe", name}, {"severity", settings["severity"].textOr("critical")}};
    for (const Setting& label : settings["labels"].children) {
        labels[label.key] = label.text;
    }
    const auto firstLine = problem.substr(0, problem.find('\n'));
    Alert alert =
        Alert::of(AlertKind::ProbeFailed, std::move(labels), fmt::format("probe {}: {}", name, firstLine));
    alert.details = trimmed(problem.substr(firstLine.size()));
    return alert;
}

} // namespace penstock
