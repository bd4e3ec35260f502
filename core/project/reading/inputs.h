#pragma once

#include "core/io/file.h"
#include "core/model/time.h"

namespace penstock {

/// Whether a file was written or replaced in the last `period`.
bool changedWithin(const Path& path, Duration period);

/// The files that something was read from, as they were just before.
class Inputs {
public:
    /// Call before reading the file, which need not exist.
    Path add(Path path);
    /// False while any of them has changed within `quietFor`.
    bool haveChanged(Duration quietFor) const;

private:
    std::vector<std::pair<Path, std::string>> m_identities;
};

} // namespace penstock
