#pragma once

#include "tests/support/real_redis.h"

#include <future>
#include <stop_token>

namespace penstock {

/// An application that times a GET about once a millisecond, on a plain socket.
class RedisReader {
public:
    RedisReader(const RealRedis& redis, const std::string& key);
    RedisReader(RedisReader&&) = delete;
    ~RedisReader() { m_stop.request_stop(); }

    /// The seconds within which this share of the reads were answered.
    double stop(double share);

private:
    std::stop_source m_stop;
    std::future<std::vector<double>> m_times;
};

} // namespace penstock
