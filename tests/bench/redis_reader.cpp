#include "tests/bench/redis_reader.h"

#include "tests/bench/measure.h"
#include "tests/support/results.h"

#include <algorithm>
#include <netinet/in.h>
#include <random>

namespace penstock {
namespace {

std::vector<double> readUntil(const std::stop_token& stop, int port, const std::string& key) {
    const Descriptor link(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
    require(::connect(link.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0,
            "the reader cannot connect");
    const std::string command = "GET " + key + "\r\n";
    std::minstd_rand random(1); // NOLINT(bugprone-random-generator-seed): replayable
    std::array<char, 4096> reply{};
    std::vector<double> times;
    while (!stop.stop_requested()) {
        std::this_thread::sleep_for(std::chrono::microseconds(500 + random() % 1000));
        const auto start = std::chrono::steady_clock::now();
        must(writeAll(link.get(), command, "to Redis"));
        // On loopback a short reply comes in one piece.
        require(::recv(link.get(), reply.data(), reply.size(), 0) > 0 && reply[0] == '$',
                "the reader got no value");
        times.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    return times;
}

} // namespace

RedisReader::RedisReader(const RealRedis& redis, const std::string& key)
    : m_times(std::async(std::launch::async, readUntil, m_stop.get_token(), std::stoi(redis.port().number()),
                         key)) {}

double RedisReader::stop(double share) {
    m_stop.request_stop();
    std::vector<double> times = m_times.get();
    std::ranges::sort(times);
    return times.at(static_cast<std::size_t>(share * static_cast<double>(times.size())));
}

} // namespace penstock
