#pragma once

#include "tests/support/loopback_port.h"
#include "tests/support/process.h"

namespace penstock {

/// A redis-server of our own on loopback, which keeps nothing on disk.
class RealRedis {
public:
    explicit RealRedis(std::vector<std::string> settings = {}, ProcessOptions options = {});

    /// Starting again gives an empty server on the same port.
    void start();
    void stop() { m_server.reset(); }

    const Process& process() const { return *m_server; }
    const LoopbackPort& port() const { return m_port; }
    /// The settings of a connection to it, as JSON, which is also YAML.
    std::string connection() const;
    /// What redis-cli prints, without the last line break.
    std::string cli(const std::vector<std::string>& command) const;

private:
    LoopbackPort m_port;
    std::vector<std::string> m_settings;
    ProcessOptions m_options;
    std::unique_ptr<Process> m_server;
};

} // namespace penstock
