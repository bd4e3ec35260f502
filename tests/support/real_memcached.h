#pragma once

#include "tests/support/loopback_port.h"
#include "tests/support/process.h"

namespace penstock {

/// A memcached of our own on loopback, working in `folder`.
class RealMemcached {
public:
    explicit RealMemcached(std::vector<std::string> settings = {}, ProcessOptions options = {},
                           Path folder = ".");

    /// Starting again gives an empty server on the same port.
    void start();
    void stop() { m_server.reset(); }

    const Process& process() const { return *m_server; }
    const LoopbackPort& port() const { return m_port; }
    /// The settings of a connection to it, as JSON, which is also YAML.
    std::string connection() const;
    /// Its answer to one command of the text protocol. Empty if it is not listening.
    std::string ask(const std::string& command) const;
    /// The values of those of the keys that it holds. They must have no line breaks.
    std::map<std::string, std::string> get(const std::vector<std::string>& keys) const;

private:
    LoopbackPort m_port;
    std::vector<std::string> m_settings;
    ProcessOptions m_options;
    Path m_folder;
    std::unique_ptr<Process> m_server;
};

} // namespace penstock
