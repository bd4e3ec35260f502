#pragma once

#include "scheduler/shim/status_file.h"

#include <csignal>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// penstock-shim FOLDER
//
// Reads orders from a socket until it closes. For each it makes a copy of itself, a shim, which is a child of
// its own parent, and answers with the shim's id or else minus the errno. A shim runs one attempt in FOLDER,
// and ends only when every process that the attempt started has.
//
// A shim first claims its attempt (see status_file.h), and runs nothing if another has. The status's first
// line is the shim's identity. Its second, written at the end, is one of the words below, a number, and the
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

/// Secrets travel by this socket: arguments can be read by other users, and files stay behind.
constexpr int orderDescriptor = 3;

struct Order {
    StatusPlace status;
    std::string logFile;
    std::int64_t timeoutMs = 0; ///< 0 for none.
    std::int64_t logLimitBytes = 0;
    std::int64_t owner = 0; ///< The parent's id if its death should stop the attempt, and otherwise 0.
    std::vector<std::string> arguments{};
    std::vector<std::string> environment{};
    std::vector<std::string> secrets{}; ///< To mask in the log.
};

bool sendOrder(int socket, const Order& order);
/// Nothing once the socket is closed.
std::optional<Order> receiveOrder(int socket);

/// As exec takes a list.
std::vector<char*> pointersTo(std::vector<std::string>& texts);

/// If the shim cannot claim the attempt, its exit status is this plus the errno. Otherwise it is 0.
constexpr int troubleBase = 64;

} // namespace penstock::shim
