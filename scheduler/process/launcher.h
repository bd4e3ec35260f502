#pragma once

#include "core/io/file_lock.h"
#include "core/model/secret_mask.h"
#include "scheduler/plan.h"
#include "scheduler/process/attempt_files.h"
#include "scheduler/process/command.h"

namespace penstock {

/// Runs attempts, each under a shim of its own, and says how they end. They stop if this process dies.
/// For the main thread only.
class Launcher {
public:
    struct Ended {
        TaskRef task;
        AttemptResult result; ///< With secrets masked.
    };

    /// `program` is `penstock`, which has the shim beside it. Shims share `lock`. The references must outlive
    /// this.
    Launcher(const Project& project, Path program, const FileLock& lock)
        : m_project(project), m_program(std::move(program)), m_lock(lock) {}
    Launcher(Launcher&&) = delete;
    /// Stops what still runs, and waits for it.
    ~Launcher();

    /// An attempt that cannot start is reported by `wait`, like any other failure.
    void start(const RunRecord& run, const Pipeline& pipeline, std::size_t task);
    /// The first call asks the attempt's processes to end, and a second kills them.
    void stop(TaskRef task);
    /// Waits until an attempt ends, `wake` can be read, or `until` comes.
    std::vector<Ended> wait(int wake, std::optional<Instant> until);

private:
    struct Running {
        AttemptFiles files;
        std::optional<Duration> timeout;
        SecretMask mask;
        std::string program{};
        bool isWorker = false;
        pid_t shim = 0;
        Descriptor watch{};
    };

    Result<Command> commandFor(const RunRecord& run, const Pipeline& pipeline, std::size_t task,
                               const AttemptFiles& files) const;
    Result<void> spawn(Command command, std::span<const std::string> secrets, Running& attempt) const;
    static Result<AttemptResult> collect(const Running& attempt);
    void finish(TaskRef task, Running attempt, Result<AttemptResult> result);

    const Project& m_project;
    Path m_program;
    const FileLock& m_lock;
    std::map<TaskRef, Running> m_running;
    std::vector<Ended> m_ended;
};

} // namespace penstock
