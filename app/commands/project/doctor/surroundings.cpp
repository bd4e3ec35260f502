#include "app/commands/project/doctor/diagnosis.h"
#include "core/model/json.h"
#include "core/model/limit.h"
#include "core/model/secret_mask.h"
#include "monitor/delivery/courier_order.h"
#include "monitor/probes/look.h"
#include "scheduler/process/launcher.h"

#include <QTemporaryDir>

#include <poll.h>

namespace penstock {
namespace {

using enum Diagnosis::Level;

/// Something that is tried in a process of its own, as the daemon would.
struct Trial {
    std::string check;
    std::string subject;
    Errands::Order order;
    /// The problem, or else what to say of it.
    std::function<Result<std::string>(const Errands::Ending&)> judge;
};

Trial trialOf(const ProbeSpec& probe, const std::string& subject, const ProjectSettings& project) {
    return {probe.kind, subject, lookOrder(probe, project, ownProgram(), ""),
            [probe](const Errands::Ending& ending) -> Result<std::string> {
                Findings findings = findingsOf(ending, "");
                if (!findings.problem.empty()) {
                    return fail("{}", trimmed(findings.problem));
                }
                return probe.kind == "disk"
                           ? formatSize(static_cast<std::int64_t>(findings.figures["free_bytes"])) + " free"
                           : "answers";
            }};
}

Trial trialOf(const Setting& channel, const ProjectSettings& project) {
    return {"channel", channel.key,
            courierTrial(channel, project, ownProgram().replace_filename("penstock-courier")),
            [](const Errands::Ending& ending) -> Result<std::string> {
                const auto receipt = parseJson(ending.output);
                const std::string problem = receipt ? stringOrEmpty(*receipt, "error") : ending.failure;
                return problem.empty() ? Result<std::string>("can be reached; nothing was sent")
                                       : fail("{}", problem);
            }};
}

std::vector<Trial> trialsOf(const ProjectSettings& project, const Path& scratch) {
    std::vector<Trial> trials;
    const auto probes = ProbeSpec::allOf(project);
    for (const ProbeSpec& probe : probes) {
        if (probe.kind == "disk") {
            trials.push_back(trialOf(probe, probe.settings["disk"].text, project));
        }
    }
    for (const std::string& name : project.connections().keys()) {
        const auto own = std::ranges::find(
            probes, name, [](const ProbeSpec& probe) { return probe.settings["connection"].text; });
        ProbeSpec probe = own != probes.end() ? *own : ProbeSpec{name, "connection", {}};
        probe.settings.set("connection", Setting::scalar(name));
        trials.push_back(trialOf(probe, name, project));
        // Opening it makes folders, which in the project might then be the wrong user's.
        if (name == warehouseConnection) {
            trials.back().order.command.arguments.append_range(std::array<std::string, 2>{"-C", scratch});
        }
    }
    for (const Setting& channel : project.file()["channels"].children) {
        trials.push_back(trialOf(channel, project));
    }
    if (const Setting heartbeat = heartbeatChannel(project)) {
        trials.push_back(trialOf(heartbeat, project));
    }
    return trials;
}

/// By the position of each trial.
std::map<std::string, Errands::Ending> carryOut(const std::vector<Trial>& trials, const Path& folder) {
    constexpr std::size_t mostAtOnce = 16;
    constexpr int patienceMs = 100;
    Errands errands(folder);
    std::map<std::string, Errands::Ending> endings;
    for (std::size_t next = 0; endings.size() < trials.size();) {
        for (; next < trials.size() && next - endings.size() < mostAtOnce; ++next) {
            const std::string name = std::to_string(next);
            if (const auto started = errands.start(name, trials[next].order, currentInstant()); !started) {
                endings[name] = {started.error().message, {}, {}};
            }
        }
        pollfd watch{errands.descriptor(), POLLIN, 0};
        ::poll(&watch, 1, patienceMs);
        endings.merge(errands.collect(currentInstant()));
    }
    return endings;
}

} // namespace

Diagnoses examineSurroundings(const Project& project) {
    const QTemporaryDir scratch;
    if (!scratch.isValid()) {
        return {
            {"disk", "", Faulty, "cannot make a temporary folder: " + scratch.errorString().toStdString()}};
    }
    const auto trials = trialsOf(project.settings(), scratch.path().toStdString());
    const auto endings = carryOut(trials, project.settings().layout().folder);
    SecretMask mask(secretTexts(project.secrets(), project.settings()));
    Diagnoses found;
    for (const Trial& trial : trials) {
        const auto verdict = trial.judge(endings.at(std::to_string(found.size())));
        found.push_back({trial.check, trial.subject,
                         verdict                 ? Fine
                         : trial.check == "disk" ? Faulty
                                                 : Unreachable,
                         verdict ? *verdict : mask.apply(verdict.error().message)});
    }
    return found;
}

} // namespace penstock
