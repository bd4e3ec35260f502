#pragma once

#include "core/io/file_lock.h"

namespace penstock {

/// The sole use of a folder, which a holder that would otherwise keep it for ever gives up for anyone who is
/// waiting.
class Turn {
public:
    static Result<Turn> await(const Path& folder, const std::stop_token& stop);

    bool isWanted() const;

private:
    Turn(FileLock lock, Path queue) : m_lock(std::move(lock)), m_queue(std::move(queue)) {}

    FileLock m_lock;
    Path m_queue; ///< Locked by whoever is next.
};

} // namespace penstock
