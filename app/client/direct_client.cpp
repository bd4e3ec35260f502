#include "app/client/direct_client.h"

#include "app/api/control_api.h"
#include "app/connections.h"
#include "app/output/console.h"
#include "core/model/log.h"
#include "monitor/monitor.h"
#include "scheduler/process/launcher.h"
#include "scheduler/process/ownership.h"

#include <poll.h>

namespace penstock {
namespace {

class DirectClient final : public Client {
public:
    DirectClient(Project project, State state, std::optional<FileLock> lock)
        : m_projectLock(std::move(lock)),
          m_project(std::move(project)),
          m_state(std::move(state)),
          m_launcher(m_project, ownProgram()) {}

    DirectClient(DirectClient&&) = delete;
    ~DirectClient() override {
        m_pipelineLock.reset();
        if (const auto sent = m_hasActed ? monitor().finish(std::chrono::seconds(10)) : Result<void>();
            !sent) {
            log::warning("alerts could not be sent, and wait for the next run or a daemon: {}",
                         sent.error().message);
        }
    }

    Result<void> start(Purpose purpose) {
        m_mayAct = purpose == Purpose::Write;
        if (const auto settled = settleAbandonedRuns(); !settled) {
            log::warning("a run may show as unfinished although its process is gone: {}",
                         settled.error().message);
        }
        if (purpose == Purpose::Read) {
            m_projectLock.reset();
        }
        return schedule({}, {});
    }

    bool isDaemon() const override { return false; }

    Result<void> takeOn(const std::string& pipeline, const Scope& scope) override {
        if (isInsideRunOf(layout(), pipeline)) {
            return invalid("without a daemon, a task of {0} cannot start or stop runs of {0}, which would "
                           "wait for that task for ever",
                           pipeline);
        }
        m_pipelineLock = TRY(lockPipeline(layout(), pipeline, [&] {
            printNote(fmt::format("waiting for another run of {} to end\n", pipeline));
        }));
        return schedule(pipeline, scope);
    }

    Result<void> pass(Duration time, int wake) override {
        const Instant until = currentInstant() + time;
        const bool isOwner = m_pipelineLock.has_value();
        std::array<pollfd, 2> watched{
            {{wake, POLLIN, 0}, {isOwner ? m_launcher.descriptor() : -1, POLLIN, 0}}};
        for (Instant now = currentInstant(); now < until && now >= until - time && watched[0].revents == 0;
             now = currentInstant()) {
            if (isOwner && m_scheduler->plan().runCount() == 0 && m_scheduler->queue().waitingCount() == 0) {
                break;
            }
            const Instant next =
                std::clamp(isOwner ? m_scheduler->nextWake().value_or(until) : until, now, until);
            if ((::poll(watched.data(), watched.size(), static_cast<int>((next - now).count())) > 0 ||
                 next < until) &&
                isOwner) {
                TRY(m_scheduler->step(currentInstant()));
            }
        }
        if (m_hasActed) {
            // What it fails to do now, it does or reports at the end.
            std::ignore = monitor().step(currentInstant());
        }
        return isOwner && m_scheduler->trouble() ? Failure(m_scheduler->trouble().value()) : Result<void>();
    }

private:
    const ProjectLayout& layout() const { return m_project.settings().layout(); }

    Monitor& monitor() {
        return m_monitor ? *m_monitor : m_monitor.emplace(m_project, m_state, *m_scheduler, ownProgram());
    }

    Result<HttpResponse> send(HttpRequest request) override {
        m_hasActed |= m_mayAct && request.method != "GET";
        return ControlApi(m_project, m_state, *m_scheduler)
            .answerFor(request.method == "GET" ? "" : userName(), request);
    }

    // While we hold a pipeline's lock, any attached run of it has lost its command.
    Result<void> schedule(const std::string& pipeline, const Scope& scope) {
        m_monitor.reset();
        m_scheduler = std::make_unique<Scheduler>(
            m_project, m_state, m_launcher, currentInstant(), [pipeline, scope](const RunRecord& run) {
                return run.context.pipeline == pipeline && (run.isAttached || (scope && scope(run)));
            });
        return m_scheduler->lookOnly(currentInstant());
    }

    Result<void> settleAbandonedRuns() {
        for (const std::string& pipeline : TRY(m_state.runs().pipelinesWithAttachedRuns())) {
            if (const auto lock = TRY(lockPipeline(layout(), pipeline))) {
                TRY(schedule(pipeline, {}));
                // The first step finds what became of the attempts, and the second records it.
                TRY(m_scheduler->step(currentInstant()));
                TRY(m_scheduler->step(currentInstant()));
            }
        }
        return {};
    }

    std::optional<FileLock> m_projectLock;
    std::optional<FileLock> m_pipelineLock;
    Project m_project;
    State m_state;
    Launcher m_launcher;
    std::unique_ptr<Scheduler> m_scheduler;
    std::optional<Monitor> m_monitor;
    bool m_mayAct = false;
    bool m_hasActed = false;
};

} // namespace

Result<std::unique_ptr<Client>> openDirect(const ProjectLayout& layout, std::optional<FileLock> lock,
                                           Client::Purpose purpose) {
    Project project = TRY(Project::load(layout, findExtensions));
    State state = TRY(lock ? State::open(layout.stateFile()) : State::inMemory());
    auto client = std::make_unique<DirectClient>(std::move(project), std::move(state), std::move(lock));
    TRY(client->start(purpose));
    return client;
}

} // namespace penstock
