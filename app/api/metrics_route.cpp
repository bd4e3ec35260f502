#include "app/api/routes.h"
#include "monitor/probes/probe_spec.h"

namespace penstock::routes {
namespace {

/// Prometheus's text format.
class Gauges {
public:
    /// `help` is taken from the first call for a name. Values with the same labels add up.
    void add(const std::string& name, std::string_view help, double value, const Labels& labels = {}) {
        std::vector<std::string> pairs;
        for (const auto& [label, text] : labels) {
            pairs.push_back(
                fmt::format("{}=\"{}\"", label,
                            replaceAll(replaceAll(printable(validUtf8(text)), "\\", "\\\\"), "\"", "\\\"")));
        }
        auto& family = m_families.try_emplace(name, Family{help}).first->second;
        family.values[pairs.empty() ? "" : "{" + join(pairs, ",") + "}"] += value;
    }

    std::string text() const {
        std::string text;
        for (const auto& [name, family] : m_families) {
            text += fmt::format("# HELP penstock_{0} {1}\n# TYPE penstock_{0} gauge\n", name, family.help);
            for (const auto& [labels, value] : family.values) {
                text += fmt::format("penstock_{}{} {}\n", name, labels, value);
            }
        }
        return text;
    }

private:
    struct Family {
        std::string_view help;
        std::map<std::string, double> values{};
    };
    std::map<std::string, Family> m_families;
};

double seconds(Duration duration) {
    return std::chrono::duration<double>(duration).count();
}

void addLoad(const Call& call, Gauges& gauges) {
    const Plan& plan = call.scheduler.plan();
    gauges.add("scheduling", "1 unless a fault such as a full disk keeps tasks from starting.",
               call.scheduler.trouble() ? 0 : 1);
    gauges.add("project_problems", "Mistakes in the project's files.", call.project.allProblems().size());
    gauges.add("runs_running", "Runs that have begun and not ended.", plan.runCount());
    gauges.add("runs_waiting", "Runs that wait for their turn.", call.scheduler.queue().waitingCount());
    gauges.add("slots", "Tasks that may run at once.", plan.slots().size);
    gauges.add("slots_used", "Tasks that are running.", plan.slots().used);
    for (const auto& [name, usage] : plan.pools()) {
        gauges.add("pool_size", "Tasks that may run at once in a pool.", usage.size, {{"pool", name}});
        gauges.add("pool_used", "Tasks that are running in a pool.", usage.used, {{"pool", name}});
    }
}

Result<void> addPipelines(const Call& call, Gauges& gauges) {
    const auto& entries = call.scheduler.roster().entries();
    gauges.add("pipelines", "Pipelines known.", entries.size());
    gauges.add(
        "pipelines_paused", "Pipelines that are paused.",
        std::ranges::count_if(entries, [](const auto& entry) { return entry.second.record.isPaused; }));
    for (const auto& [name, entry] : entries) {
        for (const RunRecord& run : TRY(call.state.runs().lastEnded(name))) {
            const Labels labels{{"pipeline", name}};
            gauges.add("last_run_succeeded", "1 if the pipeline's newest run that has ended succeeded.",
                       run.state == RunState::Succeeded ? 1 : 0, labels);
            gauges.add("last_run_end_timestamp_seconds", "When that run ended.",
                       seconds(run.ended.value().time_since_epoch()), labels);
            gauges.add("last_run_duration_seconds", "How long that run took.",
                       seconds(run.ended.value() - run.started.value()), labels);
        }
    }
    return {};
}

Result<void> addAlerts(const Call& call, Gauges& gauges) {
    constexpr std::string_view help = "Alerts that are firing, without those that another explains.";
    for (const std::string& name : allNames<AlertKind>()) {
        gauges.add("alerts_firing", help, 0, Alert::of(fromName<AlertKind>(name).value(), {}, {}).labels);
    }
    for (const Alert& alert : TRY(call.state.alerts().list(true))) {
        gauges.add("alerts_firing", help, alert.cause == 0 ? 1 : 0,
                   {{"alertname", alert.label("alertname")}, {"severity", alert.label("severity")}});
    }
    auto pending = TRY(call.state.outbox().pendingCounts());
    for (const std::string& channel : call.project.settings().file()["channels"].keys()) {
        gauges.add("channel_pending", "Messages that a channel has not taken yet.", pending[channel],
                   {{"channel", channel}});
        gauges.add("channel_failures", "Failed deliveries in a row.",
                   TRY(call.state.outbox().channel(channel)).failures, {{"channel", channel}});
    }
    return {};
}

Result<void> addProbes(const Call& call, Gauges& gauges) {
    for (const ProbeSpec& probe : ProbeSpec::allOf(call.project.settings())) {
        for (const ProbeSample& sample : TRY(call.state.probes().samples(probe.name, Instant::max(), 1))) {
            gauges.add("probe_up", "1 if the probe's last look found all well.",
                       sample.problem.empty() ? 1 : 0, {{"probe", probe.name}});
            for (const auto& [figure, value] : sample.figures) {
                gauges.add("probe_figure", "What the probe last measured.", value,
                           {{"probe", probe.name}, {"figure", figure}});
            }
        }
    }
    return {};
}

} // namespace

Answer metrics(const Call& call) {
    Gauges gauges;
    addLoad(call, gauges);
    TRY(addPipelines(call, gauges));
    TRY(addAlerts(call, gauges));
    TRY(addProbes(call, gauges));
    return HttpResponse{200, gauges.text(), "text/plain; version=0.0.4"};
}

} // namespace penstock::routes
