#pragma once

#include <string_view>

// penstock-shim STATUS_FILE LOG_FILE TIMEOUT_MS OWNER_PID PROGRAM [ARGUMENT…]
//
// Runs one attempt, and ends only when every process that the attempt started has. A timeout of 0 is none.
// SIGTERM, or the death of OWNER_PID (the shim's parent; 0 for none), stops the attempt.
//
// Creating the status file claims the attempt: if it exists, nothing is run. Its first line is the shim's
// identity, `PID START_TICKS BOOT_ID`. Its second, written at the end, is one of the words below and a
// number.
namespace penstock::shim {

constexpr std::string_view exited = "exited";       // With this status.
constexpr std::string_view killed = "killed";       // By this signal.
constexpr std::string_view unstarted = "unstarted"; // With this errno.
constexpr std::string_view timedOut = "timed_out";
constexpr std::string_view stopped = "stopped";

/// The secrets to mask in the log, each ended by a NUL byte.
constexpr int secretsDescriptor = 3;
/// Kept open until the shim ends, and not passed on.
constexpr int lockDescriptor = 4;

/// If the shim cannot write its own files, its exit status is this plus the errno. Otherwise it is 0.
constexpr int troubleBase = 64;

} // namespace penstock::shim
