#include "core/io/file_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <thread>
#include <unistd.h>

namespace penstock {
namespace {

Result<Descriptor> openLockable(const Path& path) {
    Descriptor existing(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    return existing ? Result<Descriptor>(std::move(existing)) : openFile(path, O_RDONLY | O_CREAT);
}

} // namespace

Result<FileLock> FileLock::acquire(const Path& path, Mode mode) {
    Descriptor file = TRY(openLockable(path));
    if (TEMP_FAILURE_RETRY(::flock(file.get(), mode == Mode::Shared ? LOCK_SH : LOCK_EX)) != 0) {
        return fileFailure("lock", path);
    }
    return FileLock(std::move(file));
}

Result<std::optional<FileLock>> FileLock::tryAcquire(const Path& path, Mode mode) {
    Descriptor file = TRY(openLockable(path));
    if (::flock(file.get(), (mode == Mode::Shared ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0) {
        return FileLock(std::move(file));
    }
    if (errno == EWOULDBLOCK) {
        return std::nullopt;
    }
    return fileFailure("lock", path);
}

Result<FileLock> FileLock::acquire(const Path& path, const std::stop_token& stop) {
    // A blocked flock() cannot be woken from another thread.
    while (!stop.stop_requested()) {
        if (auto lock = TRY(tryAcquire(path))) {
            return std::move(*lock);
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    return fail(Error::Kind::Cancelled, "cancelled");
}

} // namespace penstock
