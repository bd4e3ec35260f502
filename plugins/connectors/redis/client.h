#pragma once

#include "plugins/api/row_store.h"
#include "plugins/connectors/redis/commands.h"

#include <hiredis/hiredis.h>

#include <span>

namespace penstock {

struct RedisServer {
    std::string address; ///< HOST:PORT
    std::string user{};
    std::optional<std::string> password{};
    std::int64_t database = 0;
    /// That of a refused login. Where `Unreachable` makes a caller wait for a failover, it must be another.
    Error::Kind refusalKind = Error::Kind::Unreachable;
};

struct RedisReplies {
    struct Free {
        void operator()(redisReply* reply) const { freeReplyObject(reply); }
    };

    std::vector<std::unique_ptr<redisReply, Free>> list{}; ///< One for each command. None is an error.
    /// Which connection carried them. Between two connections the server may have restarted and lost its
    /// data.
    std::int64_t connection = 0;

    const redisReply& first() const { return *list.front(); }
};

inline std::span<redisReply*> elementsOf(const redisReply& reply) {
    return {reply.element, reply.type == REDIS_REPLY_ARRAY ? reply.elements : 0};
}

inline std::string_view textOf(const redisReply& reply) {
    return {reply.str, reply.len};
}

/// A pipelined connection to one server, made when first needed and again after a loss. Safe for any thread.
/// Callbacks come in the order of the calls, on the client's own thread.
class RedisClient {
public:
    explicit RedisClient(RedisServer server);
    /// Fails what is unanswered, and waits for its callbacks.
    ~RedisClient();

    /// An error reply to any of the commands fails the call. A missed deadline fails every unanswered call,
    /// as `Unreachable`. Nothing is ever sent twice.
    void send(RedisCommands commands, Deadline deadline, Done<RedisReplies> done);
    /// Sends one command, and waits. Not for callbacks.
    Result<RedisReplies> call(std::initializer_list<std::string_view> command, Deadline deadline);
    const std::string& address() const { return m_address; }

private:
    class Loop;
    std::string m_address;
    std::unique_ptr<Loop> m_loop;
};

} // namespace penstock
