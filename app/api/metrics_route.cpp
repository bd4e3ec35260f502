#include "app/api/routes.h"
#include "app/daemon/counter_desk.h"
#include "app/daemon/serving_desk.h"
#include "core/net/metrics.h"
#include "core/net/serving_metrics.h"
#include "monitor/probes/probe_spec.h"

namespace penstock::routes {
namespace {

double seconds(Duration duration) {
    return std::chrono::duration<double>(duration).count();
}

void addLoad(const Call& call, Metrics& metrics) {
    const Plan& plan = call.scheduler.plan();
    metrics.gauge("scheduling", "1 unless a fault such as a full disk keeps tasks from starting.",
                  call.scheduler.trouble() ? 0 : 1);
    metrics.gauge("project_problems", "Mistakes in the project's files.", call.project.allProblems().size());
    metrics.gauge("runs_running", "Runs that have begun and not ended.", plan.runCount());
    metrics.gauge("runs_waiting", "Runs that wait for their turn.", call.scheduler.queue().waitingCount());
    metrics.gauge("slots", "Tasks that may run at once.", plan.slots().size);
    metrics.gauge("slots_used", "Tasks that are running.", plan.slots().used);
    for (const auto& [name, usage] : plan.pools()) {
        metrics.gauge("pool_size", "Tasks that may run at once in a pool.", usage.size, {{"pool", name}});
        metrics.gauge("pool_used", "Tasks that are running in a pool.", usage.used, {{"pool", name}});
    }
}

Result<void> addPipelines(const Call& call, Metrics& metrics) {
    const auto& entries = call.scheduler.roster().entries();
    metrics.gauge("pipelines", "Pipelines known.", entries.size());
    metrics.gauge(
        "pipelines_paused", "Pipelines that are paused.",
        std::ranges::count_if(entries, [](const auto& entry) { return entry.second.record.isPaused; }));
    for (const auto& [name, entry] : entries) {
        for (const RunRecord& run : TRY(call.state.runs().lastEnded(name))) {
            const Labels labels{{"pipeline", name}};
            metrics.gauge("last_run_succeeded", "1 if the pipeline's newest run that has ended succeeded.",
                          run.state == RunState::Succeeded ? 1 : 0, labels);
            metrics.gauge("last_run_end_timestamp_seconds", "When that run ended.",
                          seconds(run.ended.value().time_since_epoch()), labels);
            metrics.gauge("last_run_duration_seconds", "How long that run took.",
                          seconds(run.ended.value() - run.started.value()), labels);
        }
    }
    return {};
}

Result<void> addAlerts(const Call& call, Metrics& metrics) {
    constexpr std::string_view help = "Alerts that are firing, without those that another explains.";
    for (const std::string& name : allNames<AlertKind>()) {
        metrics.gauge("alerts_firing", help, 0, Alert::of(fromName<AlertKind>(name).value(), {}, {}).labels);
    }
    for (const Alert& alert : TRY(call.state.alerts().list(true))) {
        metrics.gauge("alerts_firing", help, alert.cause == 0 ? 1 : 0,
                      {{"alertname", alert.label("alertname")}, {"severity", alert.label("severity")}});
    }
    auto pending = TRY(call.state.outbox().pendingCounts());
    for (const std::string& channel : call.project.settings().file()["channels"].keys()) {
        metrics.gauge("channel_pending", "Messages that a channel has not taken yet.", pending[channel],
                      {{"channel", channel}});
        metrics.gauge("channel_failures", "Failed deliveries in a row.",
                      TRY(call.state.outbox().channel(channel)).failures, {{"channel", channel}});
    }
    return {};
}

Result<void> addProbes(const Call& call, Metrics& metrics) {
    for (const ProbeSpec& probe : ProbeSpec::allOf(call.project.settings())) {
        for (const ProbeSample& sample : TRY(call.state.probes().samples(probe.name, Instant::max(), 1))) {
            metrics.gauge("probe_up", "1 if the probe's last look found all well.",
                          sample.problem.empty() ? 1 : 0, {{"probe", probe.name}});
            for (const auto& [figure, value] : sample.figures) {
                metrics.gauge("probe_figure", "What the probe last measured.", value,
                              {{"probe", probe.name}, {"figure", figure}});
            }
        }
    }
    return {};
}

void addServing(const Call& call, Metrics& metrics) {
    if (call.serving == nullptr) {
        return;
    }
    for (const auto& [name, process] : call.serving->watch().processes()) {
        metrics.gauge("serving_up", "1 if the serving process reports.", process.isSilent ? 0 : 1,
                      {{"process", name}});
        if (!process.isSilent) {
            addServingMetrics(metrics, process.report, {{"process", name}},
                              [&](const std::string&) { return call.role >= Role::Operator; });
        }
    }
}

void addTailer(const std::string& counter, const Setting& tailer, Metrics& metrics) {
    const Metrics::Labels labels{{"counter", counter}, {"tailer", tailer["name"].text}};
    const auto figure = [&](std::string_view name) {
        return parseNumber<double>(tailer[name].text).value_or(0);
    };
    if (tailer["retired"].boolean() != true) {
        metrics.gauge("counter_lag_seconds", "How far the tailer's counts are behind the clock.",
                      figure("lag_seconds"), labels);
        metrics.gauge("counter_behind_bytes", "What its logs hold that it has not counted yet.",
                      figure("behind_bytes"), labels);
    }
    // Gauges, since a rebuild can lower them.
    metrics.gauge("counter_events", "Events that it has counted.", figure("events"), labels);
    metrics.gauge("counter_bad_lines", "Lines that it has set aside.", figure("bad_lines"), labels);
    metrics.gauge("counter_lost_bytes", "Bytes that left its logs before they were counted.",
                  figure("lost_bytes"), labels);
}

void addCounters(const Call& call, Metrics& metrics) {
    if (call.counters == nullptr) {
        return;
    }
    for (const auto& [name, standing] : call.counters->watch().counters()) {
        metrics.gauge("counter_up", "1 if the daemon's tailer is counting, and its store answers.",
                      standing.condition == CounterWatch::Condition::Counting ? 1 : 0, {{"counter", name}});
        const Setting status = standing.isStatusCurrent ? settingFromJson(standing.status) : Setting();
        for (const Setting& tailer : status["tailers"].children) {
            addTailer(name, tailer, metrics);
        }
    }
}

} // namespace

Answer metrics(const Call& call) {
    Metrics all;
    addLoad(call, all);
    TRY(addPipelines(call, all));
    TRY(addAlerts(call, all));
    TRY(addProbes(call, all));
    addServing(call, all);
    addCounters(call, all);
    return all.response();
}

} // namespace penstock::routes
