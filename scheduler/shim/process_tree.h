#pragma once

#include <string>
#include <string_view>
#include <sys/types.h>

// What /proc says of processes. The shim is built with this, so it needs only libc.

namespace penstock::shim {

std::string readToEnd(int fd);
bool writeText(int fd, std::string_view text);

std::string bootId();
/// `PID START_TICKS BOOT_ID`, which no other process will ever have.
std::string identityOf(pid_t pid);

/// Signals every process below this one.
void signalDescendants(int signal);
/// Kills each process that is in this session (0 for none) or has this entry in its environment. Says whether
/// there was one.
bool killStrays(pid_t session, std::string_view variable);

} // namespace penstock::shim
