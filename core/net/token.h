#pragma once

#include "core/io/file.h"

namespace penstock {

/// 256 random bits in hex.
std::string newToken();
/// SHA-256 in hex. Tokens are random, so nothing slower is needed, and hashes can be compared in the ordinary
/// way.
std::string hashOfToken(std::string_view token);

/// The token in a file, which is made, for its owner's eyes only, if there is none.
Result<std::string> tokenInFile(const Path& file);

} // namespace penstock
