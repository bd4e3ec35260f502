#include "plugins/connectors/redis/redis_store.h"

#include "plugins/connectors/redis/client.h"
#include "plugins/connectors/redis/server_figures.h"

namespace penstock {
namespace {

// Larger commands are no faster, and keep readers waiting.
constexpr std::size_t keysPerCommand = 200;
constexpr std::string_view keysPerScan = "2000";

std::span<redisReply*> elementsOf(const redisReply& reply) {
    return {reply.element, reply.type == REDIS_REPLY_ARRAY ? reply.elements : 0};
}

std::string_view textOf(const redisReply& reply) {
    return {reply.str, reply.len};
}

class RedisTable final : public RowTable {
public:
    RedisTable(const RedisServer& server, const ServedTable& table)
        : m_prefix(fmt::format("{}.{}:", table.storeName, table.family)),
          m_address(server.address),
          m_ttlMs(table.ttl ? std::to_string(table.ttl->count()) : ""),
          m_client(server) {}

    void get(std::vector<std::string> keys, Deadline deadline, Done<Values> done) override {
        ask(forKeys("MGET", keys), deadline, std::move(done),
            [count = keys.size()](const RedisReplies& replies) -> Result<Values> {
                Values values;
                for (const auto& reply : replies.list) {
                    for (const redisReply* value : elementsOf(*reply)) {
                        values.push_back(value->type == REDIS_REPLY_NIL
                                             ? std::nullopt
                                             : std::optional<std::string>(textOf(*value)));
                    }
                }
                return values.size() == count ? Result<Values>(std::move(values))
                                              : fail("Redis's answer to MGET is not whole");
            });
    }

    void put(RowBlock rows, Deadline deadline, Done<void> done) override {
        constexpr std::size_t framingPerRow = 64;
        RedisCommands commands;
        commands.reserve(rows.byteCount() + rows.rowCount() * (m_prefix.size() + framingPerRow));
        for (std::size_t row = 0; row < rows.rowCount(); ++row) {
            if (!m_ttlMs.empty()) {
                commands.begin(5);
                commands.argument("SET");
            } else if (row % keysPerCommand == 0) {
                commands.begin(1 + 2 * std::min(keysPerCommand, rows.rowCount() - row));
                commands.argument("MSET");
            }
            commands.argument(m_prefix, rows.key(row));
            commands.argument(rows.value(row));
            if (!m_ttlMs.empty()) {
                commands.argument("PX");
                commands.argument(m_ttlMs);
            }
        }
        write(std::move(commands), deadline, std::move(done));
    }

    void remove(std::vector<std::string> keys, Deadline deadline, Done<void> done) override {
        write(forKeys("DEL", keys), deadline, std::move(done));
    }

    void listKeys(std::string cursor, Deadline deadline, Done<KeyPage> done) override {
        RedisCommands commands;
        // Names of tables and families hold no character that is special in a pattern.
        commands.add({"SCAN", cursor.empty() ? "0" : cursor, "MATCH", m_prefix + "*", "COUNT", keysPerScan});
        ask(std::move(commands), deadline, std::move(done),
            [this](const RedisReplies& replies) -> Result<KeyPage> {
                const auto parts = elementsOf(*replies.list.front());
                if (parts.size() != 2) {
                    return fail("Redis's answer to SCAN is not a cursor and keys");
                }
                KeyPage page;
                for (const redisReply* key : elementsOf(*parts[1])) {
                    page.keys.emplace_back(textOf(*key).substr(std::min(m_prefix.size(), key->len)));
                }
                if (textOf(*parts[0]) != "0") {
                    page.next = textOf(*parts[0]);
                }
                return page;
            });
    }

    void barrier(Deadline deadline, Done<void> done) override {
        m_client.send({}, deadline, [this, done = std::move(done)](const Result<RedisReplies>& replies) {
            noteWrite(replies);
            m_writtenOn.reset();
            const auto doubt = std::exchange(m_doubt, std::nullopt);
            done(doubt ? Failure(*doubt) : Result<void>());
        });
    }

private:
    RedisCommands forKeys(std::string_view command, std::span<const std::string> keys) const {
        RedisCommands commands;
        for (std::size_t i = 0; i < keys.size(); ++i) {
            if (i % keysPerCommand == 0) {
                commands.begin(1 + std::min(keysPerCommand, keys.size() - i));
                commands.argument(command);
            }
            commands.argument(m_prefix, keys[i]);
        }
        return commands;
    }

    template <typename T, typename Read>
    void ask(RedisCommands commands, Deadline deadline, Done<T> done, Read read) {
        m_client.send(std::move(commands), deadline,
                      [done = std::move(done), read](const Result<RedisReplies>& replies) {
                          done(replies ? read(*replies) : Failure(replies.error()));
                      });
    }

    void write(RedisCommands commands, Deadline deadline, Done<void> done) {
        m_client.send(std::move(commands), deadline,
                      [this, done = std::move(done)](const Result<RedisReplies>& replies) {
                          noteWrite(replies);
                          done(replies ? Result<void>() : Failure(replies.error()));
                      });
    }

    void noteWrite(const Result<RedisReplies>& replies) {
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
                            m_address)};
        }
    }

    std::string m_prefix;
    std::string m_address;
    std::string m_ttlMs;
    // About the writes since the last barrier. Only the client's thread uses them.
    std::optional<std::int64_t> m_writtenOn;
    std::optional<Error> m_doubt;
    RedisClient m_client; ///< Last, so that its callbacks end before the rest is destroyed.
};

class RedisStore final : public Connection, public RowStore {
public:
    explicit RedisStore(RedisServer server) : m_server(std::move(server)) {}

    RowStore* rowStore() override { return this; }

    Result<Figures> probe(Deadline deadline) override {
        RedisClient client(m_server);
        RedisCommands commands;
        commands.add({"INFO"});
        Pending<RedisReplies> replies;
        client.send(std::move(commands), deadline, replies.done());
        return figuresOfInfo(textOf(*TRY(replies.wait()).list.at(0)));
    }
    Result<std::unique_ptr<RowTable>> open(const ServedTable& table) override {
        return std::make_unique<RedisTable>(m_server, table);
    }

private:
    RedisServer m_server;
};

} // namespace

Result<std::unique_ptr<Connection>> openRedis(const ConnectionContext& context) {
    const Setting& settings = context.settings;
    RedisServer server{.address = settings["servers"].texts().at(0),
                       .user = settings["user"].text,
                       .database = settings["database"].integer().value_or(0)};
    if (settings["password"]) {
        server.password = TRY(context.readSecret(settings["password"]));
    } else if (!server.user.empty()) {
        return invalid("`user` needs a `password`");
    }
    return std::make_unique<RedisStore>(std::move(server));
}

} // namespace penstock
