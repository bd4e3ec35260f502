#include "scheduler/process/ownership.h"

#include "core/model/text.h"
#include "scheduler/shim/process_tree.h"

#include <csignal>
#include <thread>
#include <unistd.h>

namespace penstock {
namespace {

// Names of pipelines never start with a dot.
constexpr std::string_view daemonLock = ".daemon";
constexpr std::string_view projectLock = ".project";

Result<Path> lockFile(const ProjectLayout& layout, std::string_view name) {
    TRY(createPrivateFolder(layout.stateFolder()));
    TRY(createFolders(layout.locksFolder()));
    return layout.locksFolder() / name;
}

// Best effort, so that a full disk fails only what must write.
void noteHolder(const Path& lock) {
    std::ignore = writeFile(lock, shim::identityOf(::getpid()));
}

std::optional<pid_t> holderOf(const Path& lock) {
    const std::string identity = readFile(lock).value_or("");
    const auto pid = parseNumber<pid_t>(split(identity, ' ').front());
    return pid && shim::identityOf(*pid) == identity ? pid : std::nullopt;
}

Result<FileLock> acquireOrWait(const Path& path, const std::function<void()>& onWait) {
    // Commands that only report hold a lock for a moment, which is not worth a word.
    for (int tries = 0; tries < 20; ++tries) {
        if (auto lock = TRY(FileLock::tryAcquire(path))) {
            return std::move(*lock);
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    onWait();
    return FileLock::acquire(path, FileLock::Mode::Exclusive);
}

} // namespace

Path daemonLockFile(const ProjectLayout& layout) {
    return layout.locksFolder() / daemonLock;
}

Result<DaemonLocks> lockForDaemon(const ProjectLayout& layout, const std::function<void()>& onWait) {
    const Path path = TRY(lockFile(layout, daemonLock));
    auto lock = TRY(FileLock::tryAcquire(path));
    // One that has just been killed takes a moment to let go.
    for (int tries = 0; !lock && tries < 50; ++tries) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
        lock = TRY(FileLock::tryAcquire(path));
    }
    if (!lock) {
        const auto holder = holderOf(path);
        return refuse("another daemon{} is already running for {}",
                      holder ? fmt::format(" (process {})", *holder) : "", layout.folder.string());
    }
    noteHolder(path);
    discard(layout.endpointFile());
    FileLock ofProject = TRY(acquireOrWait(TRY(lockFile(layout, projectLock)), onWait));
    return DaemonLocks{std::move(*lock), std::move(ofProject)};
}

Result<std::optional<FileLock>> lockAgainstDaemon(const ProjectLayout& layout) {
    return FileLock::tryAcquire(TRY(lockFile(layout, projectLock)), FileLock::Mode::Shared);
}

Result<std::optional<FileLock>> lockPipeline(const ProjectLayout& layout, const std::string& pipeline,
                                             const std::function<void()>& onWait) {
    const Path path = TRY(lockFile(layout, pipeline));
    auto lock = onWait ? std::optional(TRY(acquireOrWait(path, onWait))) : TRY(FileLock::tryAcquire(path));
    if (lock) {
        noteHolder(path);
    }
    return lock;
}

Result<void> interruptHolder(const ProjectLayout& layout, const std::string& pipeline) {
    const auto holder = holderOf(layout.locksFolder() / pipeline);
    if (!holder || ::kill(*holder, SIGTERM) != 0) {
        return fail("the command that is running {} cannot be signalled from here", pipeline);
    }
    return {};
}

} // namespace penstock
