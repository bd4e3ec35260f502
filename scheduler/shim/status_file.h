#pragma once

#include <optional>
#include <string>

// The statuses of attempts, many to a file, since making a file for each can cost more than a short task
// does. A status is a record of fixed size: the attempt's key, then text, then NUL bytes. Records are
// appended, and the first with a key is the one that counts.

namespace penstock::shim {

struct StatusPlace {
    std::string file;
    std::string key; ///< 32 bytes.
};

/// Claims the attempt, with a first line of at most 60 bytes. Gives a descriptor that is placed to write a
/// second of at most 34, or else -1 with errno set: to EEXIST if the attempt was claimed before.
int claim(const StatusPlace& place, const std::string& firstLine);

/// The text of the attempt's record in these contents of its file, if it is claimed.
std::optional<std::string> statusIn(std::string_view contents, std::string_view key);

} // namespace penstock::shim
