#pragma once

#include "core/model/alert.h"
#include "core/project/project_settings.h"

namespace penstock {

/// Something that the daemon looks at again and again.
struct ProbeSpec {
    std::string name;
    std::string kind; ///< `connection`, `disk`, `run` or `log`.
    Setting settings;

    /// Those under `probes`, and unless they take the name, one for the project's disk and for each
    /// connection.
    static std::vector<ProbeSpec> allOf(const ProjectSettings& project);

    Duration every() const { return settings["every"].duration().value_or(std::chrono::minutes(1)); }
    Duration timeout() const { return settings["timeout"].duration().value_or(std::chrono::seconds(10)); }
    /// How many times in a row it must fail to raise an alert.
    std::int64_t failures() const { return settings["failures"].integer().value_or(1); }

    /// The first of the figures that is past its `min` or `max`, or nothing.
    std::string breachIn(const Figures& figures) const;
    Alert alert(std::string_view problem) const;
};

} // namespace penstock
