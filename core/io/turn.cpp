#include "core/io/turn.h"

namespace penstock {

Result<Turn> Turn::await(const Path& folder, const std::stop_token& stop) {
    const Path queue = folder / "queue.lock";
    const FileLock place = TRY(FileLock::acquire(queue, stop));
    return Turn(TRY(FileLock::acquire(folder / "turn.lock", stop)), queue);
}

bool Turn::isWanted() const {
    const auto place = FileLock::tryAcquire(m_queue, FileLock::Mode::Shared);
    return place && !*place;
}

} // namespace penstock
