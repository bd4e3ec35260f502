#pragma once

#include "core/io/file.h"

namespace penstock {

/// A 128-bit hash of `bytes` in hex. The same in every release, so it may name stored files.
std::string fingerprint(std::string_view bytes);

/// Text that changes whenever the file is written or replaced, found without reading it.
Result<std::string> fileIdentity(const Path& path);

} // namespace penstock
