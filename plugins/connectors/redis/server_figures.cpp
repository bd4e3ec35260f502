#include "plugins/connectors/redis/server_figures.h"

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

Figures figuresOfInfo(std::string_view info) {
    std::map<std::string_view, std::string_view> fields;
    for (const auto line : split(info, '\n')) {
        if (const auto colon = line.find(':'); colon != std::string_view::npos) {
            fields[line.substr(0, colon)] = trimmed(line.substr(colon + 1));
        }
    }
    const auto number = [&](std::string_view name) { return parseNumber<double>(fields[name]).value_or(0); };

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
        if (const auto found = fields.find(fmt::format("slave{}", replica)); found != fields.end()) {
            raise("replica_lag_seconds", numberIn(found->second, "lag="));
            raise("replica_lag_bytes", number("master_repl_offset") - numberIn(found->second, "offset="));
        }
    }
    return figures;
}

} // namespace penstock
