#include "core/model/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

namespace penstock::log {
namespace {

spdlog::logger& logger() {
    static spdlog::logger instance = [] {
        spdlog::logger made("penstock", std::make_shared<spdlog::sinks::stderr_sink_mt>());
        made.set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l: %v", spdlog::pattern_time_type::utc);
        made.set_level(spdlog::level::warn);
        return made;
    }();
    return instance;
}

spdlog::level::level_enum toSpdlog(Level level) {
    constexpr std::array levels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn};
    return levels.at(static_cast<std::size_t>(level));
}

} // namespace

void setLevel(Level level) {
    logger().set_level(toSpdlog(level));
}

void write(Level level, std::string_view message) {
    logger().log(toSpdlog(level), spdlog::string_view_t(message.data(), message.size()));
}

} // namespace penstock::log
