#pragma once

#include "core/io/file.h"

#include <stop_token>

namespace penstock {

/// A lock between processes on a file or folder, held until the object is destroyed or its process dies.
class FileLock {
public:
    enum class Mode { Shared, Exclusive };

    /// Waits for the lock. A missing file is created.
    static Result<FileLock> acquire(const Path& path, Mode mode);
    /// Nothing if it is taken.
    static Result<std::optional<FileLock>> tryAcquire(const Path& path, Mode mode = Mode::Exclusive);
    /// Waits for the exclusive lock until `stop` is requested.
    static Result<FileLock> acquire(const Path& path, const std::stop_token& stop);

    int descriptor() const { return m_file.get(); }

private:
    explicit FileLock(Descriptor file) : m_file(std::move(file)) {}

    Descriptor m_file;
};

} // namespace penstock
