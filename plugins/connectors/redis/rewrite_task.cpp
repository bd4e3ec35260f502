#include "plugins/connectors/redis/rewrite_task.h"

#include "core/model/log.h"
#include "plugins/connectors/redis/redis_store.h"
#include "plugins/connectors/redis/server_info.h"

#include <thread>

namespace penstock {
namespace {

constexpr std::chrono::seconds callTimeout(60);

Result<ServerInfo> waitUntilIdle(RedisClient& server, const Host& host) {
    constexpr std::chrono::milliseconds interval(100);
    while (!host.stop().stop_requested()) {
        ServerInfo info(textOf(TRY(server.call({"INFO", "persistence"}, deadlineIn(callTimeout))).first()));
        if (info.number("aof_rewrite_in_progress") + info.number("aof_rewrite_scheduled") == 0) {
            return info;
        }
        std::this_thread::sleep_for(interval);
    }
    return fail(Error::Kind::Cancelled, "cancelled");
}

Result<void> rewrite(RedisClient& server, const Host& host) {
    TRY(waitUntilIdle(server, host));
    TRY(server.call({"BGREWRITEAOF"}, deadlineIn(callTimeout)));
    if (TRY(waitUntilIdle(server, host)).text("aof_last_bgrewrite_status") != "ok") {
        return fitForAlerts(fail("Redis at {} could not rewrite its append-only file; its own log says why",
                                 server.address()));
    }
    return {};
}

} // namespace

Result<void> RewriteTask::run(const Setting& settings, Host& host, TaskReport& report) {
    const std::string& name = settings["connection"].text;
    const auto* store = dynamic_cast<const RedisStore*>(TRY(host.rowStore(name)));
    if (store == nullptr) {
        return fitForAlerts(invalid("connection {} is not of type redis", name));
    }
    std::vector<std::string> addresses;
    for (const ShardLayout& shard : TRY(store->deployment().discover())) {
        std::ranges::copy(shard.replicas, std::back_inserter(addresses));
        addresses.push_back(shard.master);
    }
    for (const std::string& address : addresses) {
        host.progress(address + " is rewriting");
        RedisClient server(store->deployment().server(address));
        TRY(rewrite(server, host));
        log::info("rewrote {}", address);
    }
    report.message = "rewrote the append-only file of " + counted(std::ssize(addresses), "server");
    return {};
}

} // namespace penstock
