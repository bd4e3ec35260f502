#include "scheduler/process/launcher.h"

#include "scheduler/process/work_order.h"
#include "scheduler/shim/protocol.h"

#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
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
    TRY(writeAll(memory.get(), join(secrets, std::string_view("\0", 1)) + '\0', "a file in memory"));
    ::lseek(memory.get(), 0, SEEK_SET);
    return memory;
}

Result<pid_t> spawnShim(Command command, const Path& folder, int secrets, int lock) {
    // Copies above the numbers that they move to, so that neither move overwrites the other's source.
    const Descriptor secretsCopy(::fcntl(secrets, F_DUPFD_CLOEXEC, shim::lockDescriptor + 1));
    const Descriptor lockCopy(::fcntl(lock, F_DUPFD_CLOEXEC, shim::lockDescriptor + 1));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, secretsCopy.get(), shim::secretsDescriptor);
    posix_spawn_file_actions_adddup2(&actions, lockCopy.get(), shim::lockDescriptor);
    for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        posix_spawn_file_actions_addopen(&actions, standard, "/dev/null", O_RDWR, 0);
    }
    posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
    // In a session of its own it hears of Ctrl-C from its owner only.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);

    pid_t pid = 0;
    const int error =
        ::posix_spawn(&pid, command.arguments[0].c_str(), &actions, &attributes,
                      pointersTo(command.arguments).data(), pointersTo(command.environment).data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error == 0 ? Result<pid_t>(pid) : fileFailure("start", command.arguments[0], error);
}

std::string signalName(int number) {
    const char* name = ::sigabbrev_np(number);
    return name != nullptr ? fmt::format("SIG{}", name) : fmt::format("signal {}", number);
}

AttemptResult ending(Outcome outcome, std::string message) {
    return {outcome, {.message = std::move(message)}};
}

} // namespace

Launcher::~Launcher() {
    for (const auto& [task, attempt] : m_running) {
        stop(task);
    }
    while (!m_running.empty()) {
        wait(-1, std::nullopt);
    }
}

void Launcher::start(const RunRecord& run, const Pipeline& pipeline, std::size_t task) {
    const TaskSpec& spec = pipeline.tasks[task];
    const auto secrets = readableSecrets(m_project);
    Running attempt{
        .files = {m_project.settings.layout(), run.context.id, spec.name, run.tasks[task].attempts},
        .timeout = spec.timeout,
        .mask = SecretMask(secrets),
        .isWorker = !spec.isCommand()};
    const auto started = [&]() -> Result<void> {
        TRY(createFolders(attempt.files.log().parent_path()));
        return spawn(TRY(commandFor(run, pipeline, task, attempt.files)), secrets, attempt);
    }();
    if (started) {
        m_running.emplace(TaskRef{run.context.id, task}, std::move(attempt));
    } else {
        finish({run.context.id, task}, std::move(attempt), Failure(started.error()));
    }
}

void Launcher::stop(TaskRef task) {
    if (const auto found = m_running.find(task); found != m_running.end()) {
        ::kill(found->second.shim, SIGTERM);
    }
}

std::vector<Launcher::Ended> Launcher::wait(int wake, std::optional<Instant> until) {
    std::vector<pollfd> watched;
    for (const auto& [task, attempt] : m_running) {
        watched.push_back({attempt.watch.get(), POLLIN, 0});
    }
    watched.push_back({wake, POLLIN, 0});
    const Duration longest = m_ended.empty() ? 24h : 0h;
    const Duration timeout = until ? std::clamp(*until - currentInstant(), 0ms, longest) : longest;
    ::poll(watched.data(), watched.size(), static_cast<int>(timeout.count()));

    auto event = watched.begin();
    for (auto next = m_running.begin(); next != m_running.end(); ++event) {
        const auto current = next++;
        if (event->revents != 0) {
            auto node = m_running.extract(current);
            auto result = collect(node.mapped());
            finish(node.key(), std::move(node.mapped()), std::move(result));
        }
    }
    return std::exchange(m_ended, {});
}

Result<Command> Launcher::commandFor(const RunRecord& run, const Pipeline& pipeline, std::size_t task,
                                     const AttemptFiles& files) const {
    const TaskSpec& spec = pipeline.tasks[task];
    const int attempt = run.tasks[task].attempts;
    if (spec.isCommand()) {
        return userCommand(m_project, run.context, spec, attempt);
    }
    TaskReport upstream;
    for (const auto ancestor : pipeline.ancestorsOf(task)) {
        std::ranges::copy(run.tasks[ancestor].report.approved, std::back_inserter(upstream.approved));
        std::ranges::copy(run.tasks[ancestor].report.written, std::back_inserter(upstream.written));
    }
    const WorkOrder order{m_project.settings,
                          run.context,
                          spec.name,
                          attempt,
                          spec.kind,
                          spec.settings,
                          spec.settings["connection"].textOr(pipeline.connection),
                          std::move(upstream)};
    TRY(order.write(files.order()));
    return workerCommand(m_project, m_program, files.order());
}

Result<void> Launcher::spawn(Command command, std::span<const std::string> secrets, Running& attempt) const {
    attempt.program = command.arguments.front();
    command.arguments.insert(command.arguments.begin(),
                             {m_program.parent_path() / "penstock-shim", attempt.files.status(),
                              attempt.files.log(), std::to_string(attempt.timeout.value_or(0ms).count()),
                              std::to_string(::getpid())});
    const Descriptor memory = TRY(secretsInMemory(secrets));
    attempt.shim = TRY(
        spawnShim(std::move(command), m_project.settings.layout().folder, memory.get(), m_lock.descriptor()));
    attempt.watch = Descriptor(static_cast<int>(::syscall(SYS_pidfd_open, attempt.shim, 0)));
    if (!attempt.watch) {
        Failure failure = fileFailure("watch", "the task's process");
        ::kill(attempt.shim, SIGTERM);
        ::waitpid(attempt.shim, nullptr, 0);
        return failure;
    }
    return {};
}

Result<AttemptResult> Launcher::collect(const Running& attempt) {
    int status = 0;
    ::waitpid(attempt.shim, &status, 0);
    auto reported = TRY(readResult(attempt.files.result()));
    // A worker that finished its work has the last word, even if it was being stopped.
    if (reported && reported->outcome != Outcome::Cancelled) {
        return std::move(*reported);
    }
    if (WIFSIGNALED(status)) {
        return ending(Outcome::Lost, "its penstock-shim was killed by " + signalName(WTERMSIG(status)));
    }
    if (WEXITSTATUS(status) > shim::troubleBase) {
        return fileFailure("write", attempt.files.status(), WEXITSTATUS(status) - shim::troubleBase);
    }

    const std::string text = TRY(readFile(attempt.files.status()));
    const auto words = split(trimmed(std::string_view(text).substr(text.find('\n') + 1)), ' ');
    const int number = parseNumber<int>(words.back()).value_or(-1);
    if (words.front() == shim::exited && number == 0 && !attempt.isWorker) {
        return AttemptResult{Outcome::Succeeded};
    }
    if (words.front() == shim::unstarted) {
        return fileFailure("run", printable(attempt.program), number);
    }
    if (words.front() == shim::timedOut) {
        return ending(Outcome::TimedOut, "timed out after " + formatDuration(attempt.timeout.value_or(0ms)));
    }
    if (words.front() == shim::stopped || reported) {
        return ending(Outcome::Cancelled, "it was stopped");
    }
    const std::string line = attempt.files.lastLogLine();
    const std::string how = words.front() == shim::killed ? "killed by " + signalName(number)
                                                          : fmt::format("exit status {}", number);
    return fail("{}{}{}", how, line.empty() ? "" : ": ", line);
}

void Launcher::finish(TaskRef task, Running attempt, Result<AttemptResult> result) {
    attempt.files.discardWorkerFiles();
    AttemptResult ended = result ? std::move(*result) : ending(Outcome::Failed, result.error().message);
    ended.report.message = attempt.mask.apply(ended.report.message);
    for (RuleResult& rule : ended.report.rules) {
        rule.message = attempt.mask.apply(rule.message);
    }
    m_ended.push_back({task, std::move(ended)});
}

} // namespace penstock
