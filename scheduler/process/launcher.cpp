#include "scheduler/process/launcher.h"

#include "core/model/secret_mask.h"
#include "core/model/text.h"
#include "scheduler/process/work_order.h"
#include "scheduler/shim/process_tree.h"
#include "scheduler/shim/protocol.h"

#include <sys/epoll.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace penstock {
namespace {

using namespace std::chrono_literals;

Descriptor openProcess(pid_t pid) {
    return Descriptor(static_cast<int>(::syscall(SYS_pidfd_open, pid, 0)));
}

// A shim that was killed leaves its task running, which must not overlap the next attempt.
// Its session is known to be its own only if it has just ended.
void killLeftovers(pid_t session, const std::string& mark) {
    for (int round = 0; round < 400 && shim::killStrays(session, mark); ++round) {
        std::this_thread::sleep_for(5ms);
    }
}

} // namespace

Launcher::Launcher(const Project& project, Path program)
    : m_project(project),
      m_program(std::move(program)),
      m_shims(m_program.parent_path() / "penstock-shim", layout().folder),
      m_bootId(shim::bootId()),
      m_watches(::epoll_create1(EPOLL_CLOEXEC)) {}

Launcher::~Launcher() {
    std::erase_if(m_live, [](const auto& live) { return !live.second.isAttached || live.second.child == 0; });
    for (const auto& [id, watched] : m_live) {
        stop(id, false);
    }
    for (const auto& [id, watched] : m_live) {
        ::waitpid(watched.child, nullptr, 0);
    }
}

Result<void> Launcher::probe() {
    const Path file = layout().stateFolder() / "probe";
    auto written = writeFile(file, "room for one block");
    discard(file);
    return written;
}

Result<void> Launcher::ensure(const Attempt& attempt, bool mayStart) {
    const AttemptId id = attempt.id();
    if (m_live.contains(id) || m_ended.contains(id)) {
        return {};
    }
    const Setting& run = attempt.spec().settings()["run"];
    Watched watched{id,
                    {run.isList() ? run.children.front().text
                     : run        ? "/bin/sh"
                                  : "",
                     attempt.spec().timeout},
                    attempt.run.isAttached};
    const shim::StatusPlace status = AttemptFiles(layout(), id).status();
    if (!TRY(ShimStatus::read(status))) {
        TRY(createFolders(layout().runFolder(id.run)));
        if (mayStart) {
            return start(attempt, std::move(watched));
        }
        // Claimed for nobody, it cannot be begun by a shim that is still on its way.
        if (const Descriptor claim(shim::claim(status, "0\n")); !claim && errno != EEXIST) {
            return fileFailure("write", status.file);
        }
    }
    return adopt(std::move(watched), false);
}

Result<void> Launcher::start(const Attempt& attempt, Watched watched) {
    const AttemptFiles files(layout(), watched.id);
    if (!attempt.spec().isCommand()) {
        TRY(WorkOrder::of(attempt).write(files.order()));
    } else if (attempt.spec().givesOutputs) {
        TRY(files.reserveOutput());
    }
    auto command = attempt.spec().isCommand() ? userCommand(attempt, files, m_secrets)
                                              : workerCommand(attempt, files, m_secrets, m_program);
    if (!command) {
        finish(watched.id, {{Outcome::Failed, {command.error().message}}});
        return {};
    }
    auto secrets = secretTexts(m_secrets, m_project.settings());
    watched.child = TRY(
        m_shims.start({files.status(), files.log(), watched.terms.timeout.value_or(0ms).count(),
                       attempt.pipeline.project().largestLogBytes(), watched.isAttached ? ::getpid() : 0,
                       std::move(command->arguments), std::move(command->environment), std::move(secrets)}));
    watched.shim = openProcess(watched.child);
    return watch(std::move(watched));
}

// Follows whichever shim has claimed the attempt, or if that is gone, finds how the attempt ended.
Result<void> Launcher::adopt(Watched watched, bool wasWatched) {
    const AttemptFiles files(layout(), watched.id);
    ShimStatus status = TRY(ShimStatus::read(files.status())).value_or(ShimStatus());
    if (status.word.empty() && status.pid() > 0) {
        if (!wasWatched) {
            watched.shim = openProcess(status.pid());
            const bool isGone = !watched.shim && (errno == ESRCH || errno == EINVAL || errno == ENOENT);
            // The identity is checked after the descriptor is taken, so that both are of one process.
            if (!isGone && shim::identityOf(status.pid()) == status.identity) {
                watched.child = 0;
                return watch(std::move(watched));
            }
        }
        status = TRY(ShimStatus::read(files.status())).value_or(ShimStatus());
        if (status.word.empty() && status.identity.ends_with(m_bootId)) {
            killLeftovers(wasWatched ? status.pid() : 0, markOf(files));
        }
    }
    finish(watched.id, {resultOf(status, files, watched.terms), wasWatched ? std::nullopt : status.time});
    return {};
}

Result<void> Launcher::watch(Watched watched) {
    const auto live = m_live.emplace(watched.id, std::move(watched)).first;
    epoll_event event{EPOLLIN, {.ptr = &live->second}};
    if (!live->second.shim ||
        ::epoll_ctl(m_watches.get(), EPOLL_CTL_ADD, live->second.shim.get(), &event) != 0) {
        Failure failure = fileFailure("watch", "a task's process");
        m_live.erase(live);
        return failure;
    }
    return {};
}

void Launcher::stop(const AttemptId& id, bool kills) {
    if (const auto live = m_live.find(id); live != m_live.end()) {
        ::syscall(SYS_pidfd_send_signal, live->second.shim.get(), kills ? shim::killSignal : shim::stopSignal,
                  nullptr, 0);
    }
}

Result<void> Launcher::collect() {
    std::vector<epoll_event> events(m_live.size() + 1);
    events.resize(
        std::max(::epoll_wait(m_watches.get(), events.data(), static_cast<int>(events.size()), 0), 0));
    for (const epoll_event& event : events) {
        Watched watched = std::move(m_live.extract(static_cast<Watched*>(event.data.ptr)->id).mapped());
        ::epoll_ctl(m_watches.get(), EPOLL_CTL_DEL, watched.shim.get(), nullptr);
        int status = 0;
        if (watched.child != 0) {
            ::waitpid(watched.child, &status, 0);
        }
        const int error = WIFEXITED(status) ? WEXITSTATUS(status) - shim::troubleBase : 0;
        if (error > 0 && error != EEXIST) {
            return fileFailure("write", AttemptFiles(layout(), watched.id).status().file, error);
        }
        TRY(adopt(std::move(watched), error != EEXIST));
    }
    return {};
}

void Launcher::finish(const AttemptId& id, EndedAttempt ended) {
    TaskReport& report = ended.result.report;
    if (!report.message.empty() || !report.outputs.empty()) {
        SecretMask mask(secretTexts(m_secrets, m_project.settings()));
        report.rewriteTexts([&](std::string& text) { text = mask.apply(text); });
        const auto holdsSecret = [&](const auto& output) {
            return mask.apply(output.first) != output.first || mask.apply(output.second) != output.second;
        };
        if (std::ranges::any_of(report.outputs, holdsSecret)) {
            ended.result = {Outcome::Refused,
                            {"an output holds a secret, and outputs are kept in the history; give the secret "
                             "to the later task in its `env`"}};
        }
    }
    m_ended[id] = std::move(ended);
}

void Launcher::forget(const AttemptId& id) {
    AttemptFiles(layout(), id).discardWorkFiles();
    m_ended.erase(id);
    if (m_live.empty()) {
        m_shims.rest();
    }
}

} // namespace penstock
