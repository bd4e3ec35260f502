#pragma once

#include "core/model/secret_mask.h"

#include <cstdint>

namespace penstock::shim {

/// An attempt's log, made when first written. Past its limit it keeps the start and the end, where the cause
/// of a failure usually is. What a full disk refuses is held for a later try; a log never holds its task up.
class AttemptLog {
public:
    AttemptLog(const char* path, std::size_t limit, SecretMask mask);

    void write(std::string_view text) { add(m_mask.push(text)); }
    void finish();
    /// Tries again to write what is held.
    void flush();
    bool isWaitingForRoom() const { return m_isDiskFull; }

private:
    void add(std::string_view text);

    const char* m_path;
    SecretMask m_mask;
    std::size_t m_tailLimit;
    std::size_t m_room; ///< Left for the start.
    int m_file = -1;
    bool m_isDiskFull = false;
    std::string m_unwritten;
    std::string m_tail;
    std::uint64_t m_dropped = 0;
};

} // namespace penstock::shim
