#pragma once

#include <csignal>
#include <string_view>

// penstock-shim STATUS_FILE LOG_FILE TIMEOUT_MS LOG_LIMIT_BYTES OWNER_PID PROGRAM [ARGUMENT…]
//
// Runs one attempt, and ends only when every process that the attempt started has. A timeout of 0 is none.
// The death of OWNER_PID (the shim's parent; 0 for none) stops the attempt.
//
// The status file's appearing claims the attempt: if it exists, nothing is run. It appears with its first
// line, the shim's identity. Its second, written at the end, is one of the words below, a number, and the
// time in milliseconds since 1970.

namespace penstock::shim {

constexpr std::string_view exited = "exited";       // With this status.
constexpr std::string_view killed = "killed";       // By this signal.
constexpr std::string_view unstarted = "unstarted"; // With this errno.
constexpr std::string_view timedOut = "timed_out";
constexpr std::string_view stopped = "stopped";

/// Has the attempt's processes sent SIGTERM, and SIGKILL if they outstay it. Sending it again changes
/// nothing.
constexpr int stopSignal = SIGTERM;
/// Has them killed now.
constexpr int killSignal = SIGUSR1;

/// The secrets to mask in the log, each ended by a NUL byte.
constexpr int secretsDescriptor = 3;

/// If the shim cannot claim the attempt, its exit status is this plus the errno. Otherwise it is 0.
constexpr int troubleBase = 64;

} // namespace penstock::shim
