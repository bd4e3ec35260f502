#pragma once

#include <string>

namespace penstock::shim {

/// Signals every process below this one, whatever group or session it has moved to.
void signalDescendants(int signal);

/// `PID START_TICKS BOOT_ID`, which no other process has had or will have.
std::string ownIdentity();

/// The rest of an open file.
std::string readToEnd(int fd);

} // namespace penstock::shim
