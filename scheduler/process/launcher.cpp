#include "scheduler/process/launcher.h"

#include "core/model/secret_mask.h"
#include "core/model/text.h"
#include "scheduler/process/work_order.h"
#include "scheduler/shim/process_tree.h"
#include "scheduler/shim/protocol.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace penstock {
namespace {

using namespace std::chrono_literals;

std::vector<char*> pointersTo(std::vector<std::string>& texts) {
    std::vector<char*> pointers(texts.size() + 1);
    std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
    return pointers;
}

// Secrets travel in memory: arguments and environments can be read by other processes, and files stay behind.
Result<Descriptor> secretsInMemory(std::span<const std::string> secrets) {
    Descriptor memory(::memfd_create("secrets", MFD_CLOEXEC));
    if (!memory) {
        return fileFailure("create", "a file in memory");
    }
    for (const std::string& secret : secrets) {
        TRY(writeAll(memory.get(), {secret.c_str(), secret.size() + 1}, "a file in memory"));
    }
    ::lseek(memory.get(), 0, SEEK_SET);
    return memory;
}

// Gives the errno.
int spawnShim(Command command, const Path& folder, int secrets, pid_t& pid) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, secrets, shim::secretsDescriptor);
    posix_spawn_file_actions_addclosefrom_np(&actions, shim::secretsDescriptor + 1);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDWR, 0);
    posix_spawn_file_actions_adddup2(&actions, STDIN_FILENO, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, STDIN_FILENO, STDERR_FILENO);
    posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());

    // In a session of its own it hears of Ctrl-C from its owner only. Signals wait until it is ready for
    // them.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_setsigmask(&attributes, &all);

    const int error =
        ::posix_spawn(&pid, command.arguments[0].c_str(), &actions, &attributes,
                      pointersTo(command.arguments).data(), pointersTo(command.environment).data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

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
    const Path status = AttemptFiles(layout(), id).status();
    if (!pathExists(status)) {
        TRY(createFolders(status.parent_path()));
        if (mayStart) {
            return start(attempt, std::move(watched));
        }
        // Claimed for nobody, it cannot be begun by a shim that is still on its way.
        if (const Descriptor claim(shim::createWhole(status, "0\n")); !claim && errno != EEXIST) {
            return fileFailure("write", status);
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
    const Path shim = m_program.parent_path() / "penstock-shim";
    command->arguments.insert(command->arguments.begin(),
                              {shim, files.status(), files.log(),
                               std::to_string(watched.terms.timeout.value_or(0ms).count()),
                               std::to_string(attempt.pipeline.project().largestLogBytes()),
                               std::to_string(watched.isAttached ? ::getpid() : 0)});
    const Descriptor secrets = TRY(secretsInMemory(secretTexts(m_secrets, layout().folder)));
    if (const int error = spawnShim(std::move(*command), layout().folder, secrets.get(), watched.child);
        error == E2BIG) {
        finish(watched.id,
               {{Outcome::Failed, {"its arguments or environment are longer than the system allows"}}});
        return {};
    } else if (error != 0) {
        return fileFailure("start", shim, error);
    }
    watched.shim = openProcess(watched.child);
    return watch(std::move(watched));
}

// Follows whichever shim has claimed the attempt, or if that is gone, finds how the attempt ended.
Result<void> Launcher::adopt(Watched watched, bool wasWatched) {
    const AttemptFiles files(layout(), watched.id);
    ShimStatus status = TRY(ShimStatus::read(files.status())).value_or(ShimStatus());
    if (status.word.empty() && status.pid() > 0) {
        // The identity is checked after the descriptor is taken, so that both are of one process.
        watched.shim = wasWatched ? Descriptor() : openProcess(status.pid());
        if ((watched.shim || (!wasWatched && errno != ESRCH && errno != EINVAL && errno != ENOENT)) &&
            shim::identityOf(status.pid()) == status.identity) {
            watched.child = 0;
            return watch(std::move(watched));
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
            return fileFailure("write", AttemptFiles(layout(), watched.id).status(), error);
        }
        TRY(adopt(std::move(watched), error != EEXIST));
    }
    return {};
}

void Launcher::finish(const AttemptId& id, EndedAttempt ended) {
    TaskReport& report = ended.result.report;
    if (!report.message.empty() || !report.outputs.empty()) {
        SecretMask mask(secretTexts(m_secrets, layout().folder));
        report.message = mask.apply(report.message);
        for (RuleResult& rule : report.rules) {
            rule.message = mask.apply(rule.message);
        }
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
}

} // namespace penstock
