#include "tests/support/real_memcached.h"

#include "core/model/text.h"

namespace penstock {

RealMemcached::RealMemcached(std::vector<std::string> settings, ProcessOptions options, Path folder)
    : m_settings(std::move(settings)), m_options(std::move(options)), m_folder(std::move(folder)) {
    start();
}

void RealMemcached::start() {
    // Only root needs to name a user, and for anyone else it has no effect.
    std::vector<std::string> command{"env",       "-C", m_folder,        "memcached", "-l",
                                     "127.0.0.1", "-p", m_port.number(), "-u",        "root"};
    command.append_range(m_settings);
    m_server = std::make_unique<Process>(command, m_options);
    waitUntil("Memcached is ready", [&] {
        if (!isAlive(m_server->id())) {
            throw std::runtime_error("memcached did not start: " + m_server->errSoFar());
        }
        return ask("version").starts_with("VERSION");
    });
}

std::string RealMemcached::connection() const {
    return fmt::format(R"({{"type": "memcached", "servers": ["{}"]}})", m_port.address());
}

std::string RealMemcached::ask(const std::string& command) const {
    return runProgram({"bash", "-c",
                       R"(exec 3<>"/dev/tcp/127.0.0.1/$0" && printf '%s\r\nquit\r\n' "$1" >&3 && cat <&3)",
                       m_port.number(), command})
        .out;
}

std::map<std::string, std::string> RealMemcached::get(const std::vector<std::string>& keys) const {
    const std::string answer = ask("get " + join(keys, " "));
    const auto lines = split(answer, '\n');
    std::map<std::string, std::string> values;
    for (std::size_t line = 0; lines.at(line).starts_with("VALUE "); line += 2) {
        values.emplace(split(lines[line], ' ').at(1), trimmed(lines.at(line + 1)));
    }
    return values;
}

} // namespace penstock
