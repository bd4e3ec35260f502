#include "monitor/probes/prober.h"

#include "core/model/secret_mask.h"
#include "monitor/probes/look.h"

namespace penstock {
namespace {

std::string errandOf(const ProbeSpec& spec) {
    return "probe " + spec.name;
}

} // namespace

Result<void> Prober::reload(AlertBook& book) {
    auto old = std::exchange(m_probes, {});
    for (ProbeSpec& spec : ProbeSpec::allOf(m_project.settings())) {
        const std::string name = spec.name;
        m_probes[name] = {std::move(spec), old[name].started};
    }
    for (Alert& alert : TRY(m_state.alerts().firingFor("", ""))) {
        const bool isGone = alert.kind() == AlertKind::ProbeFailed
                                ? !m_probes.contains(alert.label("probe"))
                                : alert.kind() == AlertKind::ChannelFailing &&
                                      !m_project.settings().channel(alert.label("channel"));
        TRY(isGone ? book.resolve(std::move(alert), "what it was about is no longer in the project")
                   : Result<void>());
    }
    return {};
}

Result<Instant> Prober::step(const std::map<std::string, Errands::Ending>& endings, AlertBook& book) {
    Instant next = Instant::max();
    for (auto& [name, probe] : m_probes) {
        if (const auto ending = endings.find(errandOf(probe.spec)); ending != endings.end()) {
            TRY(take(probe.spec, ending->second, book));
        }
        if (m_errands.isRunning(errandOf(probe.spec))) {
            continue;
        }
        if (std::chrono::abs(book.now() - probe.started) >= probe.spec.every()) {
            probe.started = book.now();
            if (const auto started = start(probe.spec, book.now()); !started) {
                TRY(take(probe.spec, {started.error().message, {}, {}}, book));
            }
        }
        next = std::min(next, probe.started + probe.spec.every());
    }
    return next;
}

Result<void> Prober::start(const ProbeSpec& spec, Instant now) {
    Errands::Order order{.command = {}, .timeout = spec.timeout()};
    if (const Setting& run = spec.settings["run"]) {
        order.command = {run.isList() ? run.texts() : std::vector<std::string>{"/bin/sh", "-c", run.text},
                         environmentWithout(m_project.secrets())};
    } else {
        order =
            lookOrder(spec, m_project.settings(), m_program, TRY(m_state.probes().record(spec.name)).memory);
    }
    return m_errands.start(errandOf(spec), order, now);
}

Result<void> Prober::take(const ProbeSpec& spec, const Errands::Ending& ending, AlertBook& book) {
    ProbeRecord record = TRY(m_state.probes().record(spec.name));
    SecretMask mask(secretTexts(m_project.secrets(), m_project.settings()));
    const std::string output = mask.apply(ending.output);
    Findings findings{ending.failure, {}, record.memory};
    if (spec.kind == "run") {
        findings.figures = figuresIn(output);
        findings.figures.emplace("latency_seconds", std::chrono::duration<double>(ending.took).count());
        findings.problem += ending.failure.empty() ? "" : "\n" + lastLines(output, 10, 1000);
    } else {
        findings = findingsOf(ending, record.memory);
    }
    const std::string problem =
        findings.problem.empty() ? spec.breachIn(findings.figures) : mask.apply(trimmed(findings.problem));

    const bool wasWell = record.failures == 0;
    record = {problem.empty() ? 0 : record.failures + 1, mask.apply(findings.memory)};
    TRY(m_state.probes().save(spec.name, record, {book.now(), problem, findings.figures}));
    if (wasWell != problem.empty()) {
        TRY(m_state.journal().addEvent("probe", {{"probe", spec.name}, {"problem", problem}}));
    }
    if (record.failures >= spec.failures()) {
        TRY(book.raise(spec.alert(problem)));
    }
    return problem.empty() ? book.resolveLike(spec.alert({}), "the probe is well again") : Result<void>();
}

} // namespace penstock
