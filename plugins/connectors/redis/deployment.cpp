#include "plugins/connectors/redis/deployment.h"

#include <deque>

namespace penstock {
namespace {

constexpr std::chrono::seconds sentinelTimeout(2);

/// A Sentinel's description of a server: names and values in turn.
struct Description {
    const redisReply& reply;

    std::string_view operator[](std::string_view name) const {
        const auto items = elementsOf(reply);
        for (std::size_t i = 0; i + 1 < items.size(); i += 2) {
            if (textOf(*items[i]) == name) {
                return textOf(*items[i + 1]);
            }
        }
        return {};
    }
    std::string address() const { return fmt::format("{}:{}", (*this)["ip"], (*this)["port"]); }
    bool hasFlag(std::string_view flag) const {
        return std::ranges::contains(split((*this)["flags"], ','), flag);
    }
};

ShardLayout layoutOf(const RedisReplies& replies) {
    ShardLayout layout{Description{replies.first()}.address()};
    for (const redisReply* reply : elementsOf(*replies.list.at(1))) {
        if (const Description replica{*reply};
            !replica.hasFlag("s_down") && !replica.hasFlag("disconnected")) {
            layout.replicas.push_back(replica.address());
        }
    }
    return layout;
}

Result<ShardLayout> agreeOn(const std::string& name, std::span<Pending<RedisReplies>> answers) {
    std::optional<ShardLayout> newest;
    std::int64_t newestEpoch = -1;
    bool isFailingOver = false;
    Error error{Error::Kind::Unreachable, {}};
    for (auto& answer : answers) {
        const auto replies = answer.wait();
        if (!replies) {
            error.message += (error.message.empty() ? "" : "; ") + replies.error().message;
            error.kind = replies.error().kind == Error::Kind::Unreachable ? error.kind : Error::Kind::Invalid;
            continue;
        }
        // At first only the Sentinel that leads a failover knows of it.
        const Description master{replies->first()};
        isFailingOver |= master.hasFlag("failover_in_progress");
        if (const auto epoch = parseNumber(master["config-epoch"]).value_or(0); epoch > newestEpoch) {
            newestEpoch = epoch;
            newest = layoutOf(*replies);
        }
    }
    if (!newest) {
        return fitForAlerts(fail(error.kind, "no Sentinel says where master {} is: {}", name, error.message));
    }
    newest->isFailingOver = isFailingOver;
    return *newest;
}

Result<RedisServer> loginOf(const ConnectionContext& context, const std::string& prefix) {
    RedisServer server{.address = {}, .user = context.settings[prefix + "user"].text};
    if (const Setting& password = context.settings[prefix + "password"]) {
        server.password = TRY(context.readSecret(password));
    } else if (!server.user.empty()) {
        return invalid("`{0}user` needs a `{0}password`", prefix);
    }
    if (context.settings["sentinels"]) {
        server.refusalKind = Error::Kind::Invalid;
    }
    return server;
}

} // namespace

Result<Deployment> Deployment::of(const ConnectionContext& context) {
    const Setting& settings = context.settings;
    Deployment deployment;
    deployment.m_login = TRY(loginOf(context, ""));
    deployment.m_login.database = settings["database"].integer().value_or(0);
    const RedisServer sentinelLogin = TRY(loginOf(context, "sentinel_"));
    for (const std::string& address : settings["sentinels"].texts()) {
        deployment.m_sentinels.emplace_back(sentinelLogin).address = address;
    }
    if (sentinelLogin.password && !deployment.hasSentinels()) {
        return invalid("`sentinel_password` needs `sentinels`");
    }
    deployment.m_shardNames = settings[deployment.hasSentinels() ? "masters" : "servers"].texts();
    return deployment;
}

RedisServer Deployment::server(const std::string& address) const {
    RedisServer server = m_login;
    server.address = address;
    return server;
}

Result<std::vector<ShardLayout>> Deployment::discover() const {
    std::vector<ShardLayout> layouts;
    if (!hasSentinels()) {
        for (const std::string& address : m_shardNames) {
            layouts.push_back({address});
        }
        return layouts;
    }
    std::deque<RedisClient> sentinels(m_sentinels.begin(), m_sentinels.end());
    std::vector<std::vector<Pending<RedisReplies>>> answers;
    for (const std::string& name : m_shardNames) {
        answers.emplace_back();
        for (RedisClient& sentinel : sentinels) {
            RedisCommands commands;
            commands.add({"SENTINEL", "MASTER", name});
            commands.add({"SENTINEL", "REPLICAS", name});
            sentinel.send(std::move(commands), deadlineIn(sentinelTimeout),
                          answers.back().emplace_back().done());
        }
    }
    for (std::size_t shard = 0; shard < m_shardNames.size(); ++shard) {
        layouts.push_back(TRY(agreeOn(m_shardNames[shard], answers[shard])));
    }
    return layouts;
}

} // namespace penstock
