#include "core/io/scratch_folder.h"

#include <fcntl.h>
#include <sys/file.h>

namespace penstock {

Result<std::unique_ptr<ScratchFolder>> ScratchFolder::create(const Path& parent) {
    TRY(createPrivateFolder(parent));
    // Keeps the sweep from seeing a folder between its creation and its lock.
    const FileLock sweeping = TRY(FileLock::acquire(parent, FileLock::Mode::Exclusive));
    for (const auto& entry : TRY(listFolder(parent))) {
        const auto other = openFile(entry.path(), O_RDONLY);
        if (other && ::flock(other->get(), LOCK_EX | LOCK_NB) == 0) {
            discard(entry.path());
        }
    }
    const Path path = parent / uniqueName();
    TRY(createFolders(path));
    return std::make_unique<ScratchFolder>(path, TRY(FileLock::acquire(path, FileLock::Mode::Exclusive)));
}

ScratchFolder::~ScratchFolder() {
    discard(m_path);
}

Path ScratchFolder::plainPath() const {
    return fmt::format("/proc/self/fd/{}", m_lock.descriptor());
}

} // namespace penstock
