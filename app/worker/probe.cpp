#include "app/worker/probe.h"

#include "app/connections.h"
#include "app/output/console.h"
#include "core/model/json.h"
#include "monitor/probes/log_scan.h"
#include "monitor/probes/probe_spec.h"

#include <csignal>
#include <sys/prctl.h>

namespace penstock {
namespace {

Result<Findings> lookAtConnection(const ProbeSpec& probe, const ProjectSettings& project) {
    Connections connections(project,
                            {.date = dateAt(currentInstant(), project.zone()), .zone = project.zone()},
                            std::nullopt, {});
    Connection& connection = *TRY(connections.open(probe.settings["connection"].text));
    const auto start = std::chrono::steady_clock::now();
    // A little early, so that the connector's own error comes before the probe's timeout.
    Figures figures = TRY(connection.probe(start + probe.timeout() * 4 / 5));
    figures.emplace("latency_seconds",
                    std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    return Findings{.figures = std::move(figures)};
}

} // namespace

Result<void> probeOnce(const ProjectLayout& layout) {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    const Setting order = settingFromJson(TRY(parseJson(TRY(readFile("/dev/stdin")))));
    const Setting& probe = order["probe"];
    const auto findings =
        probe["disk"] ? lookAtDisk((layout.folder / probe["disk"].text).lexically_normal(),
                                   probe["min_free"].textOr("1GiB"))
        : probe["log"]
            ? scanLog(probe, order["memory"].text, currentInstant())
            : lookAtConnection({{}, {}, probe}, TRY(ProjectSettings::restore(layout, order["project"].text)));
    return printResult("\n" + (findings ? *findings : Findings{findings.error().message}).toText() + "\n");
}

} // namespace penstock
