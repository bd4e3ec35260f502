#pragma once

#include "plugins/api/connection.h"
#include "plugins/connectors/redis/client.h"

namespace penstock {

/// Which servers hold one shard at the moment.
struct ShardLayout {
    std::string master;
    std::vector<std::string> replicas{}; ///< Those that are up, and so could take the master's place.
    bool isFailingOver = false;
};

/// The servers behind a connection: fixed ones, or those that Sentinel names.
class Deployment {
public:
    static Result<Deployment> of(const ConnectionContext& context);

    /// What keys are spread over: the servers' addresses, or the masters' names.
    const std::vector<std::string>& shardNames() const { return m_shardNames; }
    bool hasSentinels() const { return !m_sentinels.empty(); }
    std::int64_t database() const { return m_login.database; }
    RedisServer server(const std::string& address) const;

    /// One for each shard. Waits for the Sentinels, and goes by the one with the newest configuration.
    Result<std::vector<ShardLayout>> discover() const;

private:
    RedisServer m_login;
    std::vector<RedisServer> m_sentinels;
    std::vector<std::string> m_shardNames;
};

} // namespace penstock
