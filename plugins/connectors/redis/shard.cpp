#include "plugins/connectors/redis/shard.h"

#include <random>

namespace penstock {
namespace {

constexpr std::chrono::seconds replicaTimeout(1);
constexpr std::chrono::seconds restAfterFailure(5);

// One that is cut off or copying its master afresh would answer with old rows, or with none.
bool isInStep(const redisReply& role) {
    const auto parts = elementsOf(role);
    return parts.size() > 3 && textOf(*parts[3]) == "connected";
}

} // namespace

// The first turn is random, so that processes which read once do not all ask one replica.
Shard::Shard(const Deployment& deployment, const ShardLayout& layout, bool readsReplicas)
    : m_turn(std::random_device()()), m_master(deployment.server(layout.master)) {
    for (std::size_t i = 0; readsReplicas && i < layout.replicas.size(); ++i) {
        m_replicas.emplace_back(deployment.server(layout.replicas[i]));
    }
}

void Shard::write(RedisCommands commands, Deadline deadline, Done<RedisReplies> done) {
    m_master.send(std::move(commands), deadline,
                  [this, done = std::move(done)](Result<RedisReplies> replies) {
                      noteWrite(replies);
                      done(std::move(replies));
                  });
}

void Shard::read(RedisCommands commands, Deadline deadline, Done<RedisReplies> done) {
    const auto now = std::chrono::steady_clock::now();
    for (std::size_t tries = 0; tries < m_replicas.size(); ++tries) {
        Replica& replica = m_replicas[m_turn++ % m_replicas.size()];
        if (replica.restsUntil.load() > now) {
            continue;
        }
        RedisCommands withRole = commands.copy();
        withRole.add({"ROLE"});
        replica.client.send(
            std::move(withRole), std::min<Deadline>(now + replicaTimeout, now + (deadline - now) / 2),
            [this, &replica, deadline, done = std::move(done),
             again = std::make_shared<RedisCommands>(std::move(commands))](Result<RedisReplies> replies) {
                if (replies && isInStep(*replies->list.back())) {
                    replies->list.pop_back();
                    done(std::move(replies));
                } else {
                    replica.restsUntil = deadlineIn(restAfterFailure);
                    m_master.send(std::move(*again), deadline, done);
                }
            });
        return;
    }
    m_master.send(std::move(commands), deadline, std::move(done));
}

void Shard::confirm(Deadline deadline, Done<bool> done) {
    ask({}, deadline, [this, done = std::move(done)](const Result<RedisReplies>& replies) {
        const bool wasWritten = m_writtenOn.has_value();
        noteWrite(replies);
        m_writtenOn.reset();
        const auto doubt = std::exchange(m_doubt, std::nullopt);
        done(doubt ? Failure(*doubt) : Result<bool>(wasWritten));
    });
}

void Shard::noteWrite(const Result<RedisReplies>& replies) {
    if (m_doubt) {
        return;
    }
    if (!replies) {
        m_doubt = replies.error();
    } else if (std::exchange(m_writtenOn, replies->connection).value_or(replies->connection) !=
               replies->connection) {
        m_doubt = {
            Error::Kind::Unreachable,
            fmt::format("the connection to Redis at {} was lost between writes, and the earlier ones may "
                        "have been lost with it",
                        m_master.address())};
    }
}

} // namespace penstock
