#pragma once

#include "core/io/file_lock.h"

#include <memory>

namespace penstock {

/// A private folder for work in progress, removed when the object is destroyed. One left behind by a killed
/// process is removed by the next that makes a scratch folder beside it.
class ScratchFolder {
public:
    static Result<std::unique_ptr<ScratchFolder>> create(const Path& parent);
    ScratchFolder(Path path, FileLock lock) : m_path(std::move(path)), m_lock(std::move(lock)) {}
    ~ScratchFolder();

    const Path& path() const { return m_path; }
    /// Another name for the folder, valid in this process only. Whatever `path` holds, this has no character
    /// that could be taken for a wildcard or a `name=value` folder.
    Path plainPath() const;

private:
    Path m_path;
    FileLock m_lock;
};

} // namespace penstock
