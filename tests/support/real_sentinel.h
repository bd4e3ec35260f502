#pragma once

#include "tests/support/real_redis.h"

#include <deque>

namespace penstock {

/// A Redis master named `s1`, its replicas, and one Sentinel that watches them, all our own on loopback.
class RealSentinel {
public:
    /// The Sentinel works in `folder`, and each server in one beside it. Returns once it could fail over.
    explicit RealSentinel(const Path& folder, int replicas = 1, const ProcessOptions& options = {});

    const Process& process() const { return *m_sentinel; }
    /// The first began as the master.
    std::deque<RealRedis>& servers() { return m_servers; }
    Path folderOf(std::size_t server) const { return fmt::format("{}-{}", m_folder.native(), server); }
    /// The one that the Sentinel names.
    RealRedis& master();
    /// The settings of a connection, as JSON, which is also YAML.
    std::string connection() const;
    /// What redis-cli prints for a SENTINEL command about the master.
    std::string ask(const std::string& command) const;

private:
    Path m_folder;
    std::deque<RealRedis> m_servers;
    LoopbackPort m_port;
    std::unique_ptr<Process> m_sentinel;
};

} // namespace penstock
