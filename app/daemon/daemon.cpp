#include "app/daemon/daemon.h"

#include "app/api/control_api.h"
#include "app/connections.h"
#include "app/daemon/counter_desk.h"
#include "app/daemon/serving_desk.h"
#include "core/io/stop_signals.h"
#include "core/model/log.h"
#include "core/model/text.h"
#include "core/net/http_server.h"
#include "core/net/token.h"
#include "monitor/monitor.h"
#include "scheduler/process/launcher.h"
#include "scheduler/process/ownership.h"
#include "scheduler/retention.h"

#include <csignal>

namespace penstock {
namespace {

using namespace std::chrono_literals;

// Timers do not follow the wall clock, so this bounds how long a jump of it goes unnoticed.
constexpr Duration longestSleep = 5s;

std::string listenerSettings(const ProjectSettings& settings) {
    return settings.listenAddress() + toText(toJson(settings.file()["tls"]));
}

/// Everything happens on one thread, so an answer from the API shows that the scheduling loop is alive.
class Daemon {
public:
    Daemon(DaemonLocks locks, Project project, State state)
        : m_locks(std::move(locks)),
          m_project(std::move(project)),
          m_state(std::move(state)),
          m_launcher(m_project, ownProgram()),
          m_scheduler(m_project, m_state, m_launcher, currentInstant()),
          m_monitor(m_project, m_state, m_scheduler, ownProgram()),
          m_api(m_project, m_state, m_scheduler, &m_serving, &m_counters) {}

    Result<void> run(const StopSignals& signals) {
        const ProjectLayout layout = m_project.settings().layout();
        TRY(listen(m_project.settings()));
        // Waiting for another process's lock would hold up everything else.
        m_state.database().setPatience(200ms);
        m_loop.watch(m_launcher.descriptor(), [this] { step(); });
        m_loop.watch(m_monitor.descriptor(), [this] { monitor(); });
        m_loop.watch(signals.descriptor(), [this] { m_loop.stop(); });
        reportProblems();
        step();
        log::info("scheduling {} of {}; the control API is at {}",
                  counted(std::ssize(m_scheduler.roster().entries()), "pipeline"), layout.folder.string(),
                  m_server->url());
        m_reloadTimer.start(250ms);
        m_sweepTimer.start(1s);
        m_loop.run();
        m_server.reset();
        m_supervisor.stop();
        if (hasLostItsFolder()) {
            return fail("{} was removed or replaced, so this daemon no longer owns the project",
                        layout.stateFolder().string());
        }
        discard(layout.endpointFile());
        log::info("stopped; {} left running for the next daemon to adopt",
                  counted(m_scheduler.plan().slots().used, "task"));
        return {};
    }

private:
    Result<void> listen(const ProjectSettings& settings) {
        const ProjectLayout& layout = settings.layout();
        HttpServer::Options options{settings.listenAddress()};
        discard(layout.endpointCertificate());
        if (const Setting& tls = settings.file()["tls"]) {
            options.certificate = layout.folder / tls["certificate"].text;
            options.key = layout.folder / tls["key"].text;
            std::filesystem::create_symlink(options.certificate, layout.endpointCertificate());
        }
        const std::string ownerTokenHash = hashOfToken(TRY(tokenInFile(layout.ownerTokenFile())));
        m_server =
            TRY(HttpServer::listen(m_loop, options, [this, ownerTokenHash](const HttpRequest& request) {
                HttpResponse response = m_api.answer(request, ownerTokenHash);
                if (request.method != "GET") {
                    reportProblems();
                    afterChange();
                }
                return response;
            }));
        m_listenerSettings = listenerSettings(settings);
        return replaceFile(layout.endpointFile(), m_server->url(), Durability::Cached);
    }

    // Its locks would then keep no other daemon out.
    bool hasLostItsFolder() const {
        std::error_code gone;
        return !std::filesystem::equivalent(fmt::format("/proc/self/fd/{}", m_locks.ofDaemon.descriptor()),
                                            daemonLockFile(m_project.settings().layout()), gone);
    }

    void step() {
        if (hasLostItsFolder()) {
            m_loop.stop();
            return;
        }
        std::ignore = m_scheduler.step(currentInstant());
        afterChange();
    }

    void afterChange() {
        m_serving.supervise();
        m_counters.supervise();
        const std::string trouble = m_scheduler.trouble() ? m_scheduler.trouble().value().message : "";
        if (trouble.empty() != m_trouble.empty()) {
            log::warning("{}", trouble.empty()
                                   ? "the fault has cleared, and tasks start again"
                                   : "no task can start until this clears, and nothing is lost meanwhile: " +
                                         trouble);
            m_trouble = trouble;
        }
        m_server->wakeStreams();
        const Instant now = currentInstant();
        // A busy scheduler's events are taken in batches.
        if (!std::exchange(m_isMonitorDue, true)) {
            m_monitorTimer.start(std::clamp<Duration>(m_monitored + 20ms - now, 0ms, 20ms));
        }
        m_stepTimer.start(
            std::clamp(m_scheduler.nextWake().value_or(Instant::max()), now, now + longestSleep) - now);
    }

    void monitor() {
        m_isMonitorDue = false;
        m_monitored = currentInstant();
        const auto stepped = m_monitor.step(m_monitored);
        if (const std::string trouble = stepped ? "" : stepped.error().message;
            std::exchange(m_monitorTrouble, trouble) != trouble && !stepped) {
            log::warning("alerts are held up until this clears: {}", trouble);
        }
        m_server->wakeStreams();
        const Instant now = currentInstant();
        m_monitorTimer.start(std::clamp(m_monitor.nextWake(), now, now + longestSleep) - now);
    }

    // Looking at the files, unlike being told by the kernel, also follows a deployment that swaps a link.
    void reload() {
        const auto start = std::chrono::steady_clock::now();
        const auto hasChanged = m_project.refresh(200ms);
        const auto cost = std::chrono::steady_clock::now() - start;
        if (!hasChanged) {
            log::warning("{}", hasChanged.error().message);
        } else if (*hasChanged) {
            log::info("reloaded the project's files");
            reportProblems();
            m_scheduler.projectChanged();
            step();
        }
        // A large project is looked at less often, so that this takes no more than 0.2% of a core.
        m_reloadTimer.start(hasChanged == true ? 500ms
                                               : std::clamp<Duration>(std::chrono::ceil<Duration>(cost * 500),
                                                                      hasChanged ? 500ms : 10s, 10s));
    }

    void reportProblems() {
        std::set<std::string> problems;
        for (const Problem& problem : m_project.allProblems()) {
            problems.insert(problem.text() + " (the last good version, if any, stays in use)");
        }
        if (listenerSettings(m_project.settings()) != m_listenerSettings) {
            problems.insert("a change to `listen` or `tls` takes effect when the daemon is restarted");
        }
        for (const std::string& problem : problems) {
            if (!m_problems.contains(problem)) {
                log::warning("{}", problem);
            }
        }
        m_problems = std::move(problems);
    }

    void sweepOnce() {
        const ProjectSettings& settings = m_project.settings();
        const auto hasMore = [&]() -> Result<bool> {
            if (TRY(sweep(settings, m_state, m_launcher, currentInstant()))) {
                m_mayHaveLeftovers = true;
                return true;
            }
            if (std::exchange(m_mayHaveLeftovers, false)) {
                TRY(sweepLeftovers(settings, m_state, currentInstant()));
            }
            return false;
        }();
        if (!hasMore && m_trouble.empty()) {
            log::warning("old history could not be deleted: {}", hasMore.error().message);
        }
        m_sweepTimer.start(hasMore == true ? 10ms
                                           : std::clamp<Duration>(settings.logRetention() / 4, 1s, 10min));
    }

    DaemonLocks m_locks;
    Project m_project;
    State m_state;
    Launcher m_launcher;
    Scheduler m_scheduler;
    Monitor m_monitor;
    EventLoop m_loop;
    Supervisor m_supervisor{m_loop, m_project.settings().layout().folder, [this] { afterChange(); }};
    LookUps m_lookUps{m_loop, m_project, [this] { m_server->wakeStreams(); }};
    ServingDesk m_serving{m_project, m_supervisor, m_lookUps, m_monitor.serving()};
    CounterDesk m_counters{m_project, m_supervisor, m_lookUps, m_monitor.counters()};
    ControlApi m_api;
    std::unique_ptr<HttpServer> m_server;
    Timer m_stepTimer{m_loop, [this] { step(); }};
    Timer m_monitorTimer{m_loop, [this] { monitor(); }};
    Timer m_reloadTimer{m_loop, [this] { reload(); }};
    Timer m_sweepTimer{m_loop, [this] { sweepOnce(); }};
    bool m_isMonitorDue = false;
    Instant m_monitored;
    bool m_mayHaveLeftovers = false;
    std::string m_listenerSettings;
    // As last logged.
    std::string m_trouble;
    std::string m_monitorTrouble;
    std::set<std::string> m_problems;
};

} // namespace

Result<void> runDaemon(const ProjectLayout& layout) {
    log::setLevel(log::Level::Info);
    std::ignore = std::signal(SIGPIPE, SIG_IGN);
    allowManyConnections();
    TRY(requireProject(layout));
    DaemonLocks locks = TRY(lockForDaemon(
        layout, [] { log::info("waiting for the commands that are running pipelines here to end"); }));
    const StopSignals signals = TRY(StopSignals::capture());
    Project project = TRY(Project::load(layout, findExtensions));
    TRY(failOnAny(project.settingsProblems()));
    State state = TRY(State::open(layout.stateFile()));
    return Daemon(std::move(locks), std::move(project), std::move(state)).run(signals);
}

} // namespace penstock
