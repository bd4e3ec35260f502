#pragma once

#include <fmt/core.h>

// The process's log, on standard error. In a task's worker that is the attempt's log.
namespace penstock::log {

enum class Level { Debug, Info, Warning };

/// Drops messages below `level`. Until it is called, only warnings show.
void setLevel(Level level);
void write(Level level, std::string_view message);

template <typename... Args>
void debug(fmt::format_string<Args...> format, Args&&... args) {
    write(Level::Debug, fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
void info(fmt::format_string<Args...> format, Args&&... args) {
    write(Level::Info, fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
void warning(fmt::format_string<Args...> format, Args&&... args) {
    write(Level::Warning, fmt::format(format, std::forward<Args>(args)...));
}

} // namespace penstock::log
