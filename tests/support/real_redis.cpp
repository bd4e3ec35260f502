#include "tests/support/real_redis.h"

namespace penstock {

RealRedis::RealRedis(std::vector<std::string> settings, ProcessOptions options)
    : m_settings(std::move(settings)), m_options(std::move(options)) {
    start();
}

void RealRedis::start() {
    std::vector<std::string> command{"redis-server",  "--bind", "127.0.0.1", "--port",
                                     m_port.number(), "--save", ""};
    command.insert(command.end(), m_settings.begin(), m_settings.end());
    m_server = std::make_unique<Process>(command, m_options);
    waitUntil("Redis is ready", [&] {
        if (!isAlive(m_server->id())) {
            throw std::runtime_error("redis-server did not start: " + m_server->outSoFar());
        }
        return m_server->outSoFar().contains("Ready to accept connections");
    });
}

std::string RealRedis::connection() const {
    return fmt::format(R"({{"type": "redis", "servers": ["{}"]}})", m_port.address());
}

std::string RealRedis::cli(const std::vector<std::string>& command) const {
    std::vector<std::string> arguments{"redis-cli", "-h", "127.0.0.1", "-p", m_port.number(), "--raw"};
    arguments.insert(arguments.end(), command.begin(), command.end());
    const std::string text = runProgram(arguments).out;
    return text.substr(0, text.size() - 1);
}

} // namespace penstock
