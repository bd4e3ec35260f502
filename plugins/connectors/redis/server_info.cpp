#include "plugins/connectors/redis/server_info.h"

namespace penstock {
namespace {

/// From a list like `ip=…,offset=42,lag=0`.
double numberIn(std::string_view list, std::string_view start) {
    for (const auto part : split(list, ',')) {
        if (part.starts_with(start)) {
            return parseNumber<double>(part.substr(start.size())).value_or(0);
        }
    }
    return 0;
}

} // namespace

ServerInfo::ServerInfo(std::string_view text) {
    for (const auto line : split(text, '\n')) {
        if (const auto colon = line.find(':'); colon != std::string_view::npos) {
            m_fields.emplace(line.substr(0, colon), trimmed(line.substr(colon + 1)));
        }
    }
}

std::string_view ServerInfo::text(std::string_view name) const {
    const auto found = m_fields.find(name);
    return found != m_fields.end() ? std::string_view(found->second) : "";
}

double ServerInfo::number(std::string_view name) const {
    return parseNumber<double>(text(name)).value_or(0);
}

RowTable::State ServerInfo::state(std::int64_t database) const {
    const auto calls = [&](const std::string& command) {
        return numberIn(text("cmdstat_" + command), "calls=");
    };
    return {.instance = fmt::format("{} {} {} {} {} {};", text("run_id"), text("master_replid"), database,
                                    calls("flushall"), calls("flushdb"), calls("swapdb")),
            .census = fmt::format("{} {} {} {} {};", numberIn(text(fmt::format("db{}", database)), "keys="),
                                  text("expired_keys"), text("evicted_keys"), calls("del"), calls("unlink")),
            .evictions = parseNumber(text("evicted_keys")).value_or(0)};
}

Figures ServerInfo::figures() const {
    Figures figures{
        {"memory_bytes", number("used_memory")},
        {"memory_share", number("maxmemory") > 0 ? number("used_memory") / number("maxmemory") : 0},
        {"clients", number("connected_clients")},
        {"evicted_keys", number("evicted_keys")},
        {"replicas", number("connected_slaves")},
        {"replica_lag_seconds", 0},
        {"replica_lag_bytes", 0}};
    const auto raise = [&](const char* name, double value) {
        figures[name] = std::max(figures[name], value);
    };
    for (int replica = 0; replica < figures["replicas"]; ++replica) {
        if (const auto found = text(fmt::format("slave{}", replica)); !found.empty()) {
            raise("replica_lag_seconds", numberIn(found, "lag="));
            raise("replica_lag_bytes", number("master_repl_offset") - numberIn(found, "offset="));
        }
    }
    return figures;
}

} // namespace penstock
