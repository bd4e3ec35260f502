#pragma once

#include "plugins/connectors/redis/deployment.h"

#include <deque>

namespace penstock {

/// One table's connections to one shard, as it was laid out when the table was opened.
class Shard {
public:
    Shard(const Deployment& deployment, const ShardLayout& layout, bool readsReplicas);

    RedisClient& master() { return m_master; }
    /// To the master, noting any failure for `confirm`.
    void write(RedisCommands commands, Deadline deadline, Done<RedisReplies> done);
    /// To the master.
    void ask(RedisCommands commands, Deadline deadline, Done<RedisReplies> done) {
        m_master.send(std::move(commands), deadline, std::move(done));
    }
    /// To the next healthy replica, or else to the master.
    void read(RedisCommands commands, Deadline deadline, Done<RedisReplies> done);
    /// Succeeds if the master took every write since the last call, over one connection. Says whether there
    /// were any.
    void confirm(Deadline deadline, Done<bool> done);

private:
    struct Replica {
        explicit Replica(RedisServer server) : client(std::move(server)) {}

        std::atomic<Deadline> restsUntil{};
        RedisClient client;
    };

    void noteWrite(const Result<RedisReplies>& replies);

    // About the writes since the last `confirm`. Only the master's thread uses them.
    std::optional<std::int64_t> m_writtenOn;
    std::optional<Error> m_doubt;
    std::atomic<std::size_t> m_turn;
    // In this order, since a client's callbacks use what stands before it.
    RedisClient m_master;
    std::deque<Replica> m_replicas;
};

} // namespace penstock
