#include "scheduler/shim/attempt_log.h"

#include <cerrno>
#include <fcntl.h>
#include <unistd.h>

namespace penstock::shim {
namespace {

constexpr std::size_t longestTail = 256 << 10;
constexpr std::size_t mostUnwritten = 16 << 20;
constexpr std::size_t roomForNote = 200;

} // namespace

AttemptLog::AttemptLog(const char* path, std::size_t limit, SecretMask mask)
    : m_path(path),
      m_mask(std::move(mask)),
      m_tailLimit(std::min(limit / 2, longestTail)),
      m_room(limit - m_tailLimit - roomForNote) {}

void AttemptLog::add(std::string_view text) {
    m_room = m_unwritten.size() < mostUnwritten ? m_room : 0;
    const auto start = text.substr(0, m_room);
    m_room -= start.size();
    m_unwritten += start;
    m_tail += text.substr(start.size());
    if (m_tail.size() > 2 * m_tailLimit) {
        m_dropped += m_tail.size() - m_tailLimit;
        m_tail.erase(0, m_tail.size() - m_tailLimit);
    }
    flush();
}

void AttemptLog::finish() {
    add(m_mask.finish());
    const std::size_t excess = m_tail.size() - std::min(m_tail.size(), m_tailLimit);
    if (m_dropped + excess > 0) {
        m_unwritten += "\npenstock: " + std::to_string(m_dropped + excess) +
                       " bytes are left out here, for max_log_mib or a full disk\n";
    }
    m_unwritten.append(m_tail, excess);
    flush();
}

void AttemptLog::flush() {
    while (!m_unwritten.empty()) {
        m_file = m_file >= 0 ? m_file : ::open(m_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
        const auto count = m_file < 0 ? -1 : ::write(m_file, m_unwritten.data(), m_unwritten.size());
        m_isDiskFull = count < 0 && (errno == ENOSPC || errno == EDQUOT);
        if (count <= 0) {
            return;
        }
        m_unwritten.erase(0, count);
    }
}

} // namespace penstock::shim
