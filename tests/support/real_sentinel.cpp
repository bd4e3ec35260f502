#include "tests/support/real_sentinel.h"

#include "core/model/text.h"
#include "tests/support/results.h"

#include <algorithm>

namespace penstock {

RealSentinel::RealSentinel(const Path& folder, int replicas, const ProcessOptions& options)
    : m_folder(folder) {
    for (int server = 0; server <= replicas; ++server) {
        must(createFolders(folderOf(server)));
        std::vector<std::string> settings{"--dir", folderOf(server), "--repl-diskless-sync-delay", "0"};
        if (server > 0) {
            settings.append_range(
                std::vector<std::string>{"--replicaof", "127.0.0.1", m_servers.front().port().number()});
        }
        m_servers.emplace_back(settings, options);
    }
    // The Sentinel learns of replicas from the master at once, and after that only every ten seconds.
    waitUntil("the replicas are in step", [&] {
        return replicas == 0 ||
               m_servers.front().cli({"WAIT", std::to_string(replicas), "100"}) == std::to_string(replicas);
    });
    must(createFolders(folder));
    // Redis takes the file's path for a pattern, which may not match it, so the settings go on the command
    // line.
    must(writeFile(folder / "sentinel.conf", ""));
    std::vector<std::string> command{"redis-server", folder / "sentinel.conf", "--dir", folder};
    const std::string settings =
        fmt::format("--bind 127.0.0.1 --port {} --sentinel monitor s1 127.0.0.1 {} 1 "
                    "--sentinel down-after-milliseconds s1 2000 --sentinel failover-timeout s1 5000",
                    m_port.number(), m_servers.front().port().number());
    for (const auto word : split(settings, ' ')) {
        command.emplace_back(word);
    }
    m_sentinel = std::make_unique<Process>(command, options);
    waitUntil("the Sentinel knows the replicas", [&] {
        if (!isAlive(m_sentinel->id())) {
            throw std::runtime_error("the Sentinel did not start: " + m_sentinel->outSoFar() +
                                     m_sentinel->errSoFar());
        }
        const std::string answer = ask("REPLICAS");
        return std::ranges::count(split(answer, '\n'), "ok") == replicas;
    });
}

RealRedis& RealSentinel::master() {
    const std::string address = ask("GET-MASTER-ADDR-BY-NAME");
    for (RealRedis& server : m_servers) {
        if (address == "127.0.0.1\n" + server.port().number() + "\n") {
            return server;
        }
    }
    throw std::runtime_error("the Sentinel names no server of ours: " + address);
}

std::string RealSentinel::connection() const {
    return fmt::format(R"({{"type": "redis", "sentinels": ["{}"], "masters": ["s1"]}})", m_port.address());
}

std::string RealSentinel::ask(const std::string& command) const {
    return runProgram(
               {"redis-cli", "-h", "127.0.0.1", "-p", m_port.number(), "--raw", "SENTINEL", command, "s1"})
        .out;
}

} // namespace penstock
