#include "plugins/connectors/redis/redis_store.h"

#include "plugins/connectors/redis/server_info.h"

namespace penstock {

Result<Figures> RedisStore::probe(Deadline deadline) {
    Figures all;
    for (const ShardLayout& shard : TRY(m_deployment.discover())) {
        const auto info = TRY(RedisClient(m_deployment.server(shard.master)).call({"INFO"}, deadline));
        for (const auto& [name, value] : ServerInfo(textOf(info.first())).figures()) {
            const bool isWorst = name == "memory_share" || name.starts_with("replica_lag");
            all[name] = isWorst ? std::max(all[name], value) : all[name] + value;
        }
    }
    return all;
}

Result<std::unique_ptr<Connection>> openRedis(const ConnectionContext& context) {
    return std::make_unique<RedisStore>(TRY(Deployment::of(context)));
}

} // namespace penstock
