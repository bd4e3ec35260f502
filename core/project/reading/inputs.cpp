#include "core/project/reading/inputs.h"

#include "core/io/fingerprint.h"

#include <algorithm>
#include <sys/stat.h>

namespace penstock {

bool changedWithin(const Path& path, Duration period) {
    struct stat status{};
    if (period == Duration() || ::stat(path.c_str(), &status) != 0) {
        return false;
    }
    const Instant changed(std::chrono::seconds(status.st_ctim.tv_sec) +
                          Duration(status.st_ctim.tv_nsec / 1'000'000));
    return std::chrono::abs(currentInstant() - changed) < period;
}

Path Inputs::add(Path path) {
    m_identities.emplace_back(path, fileIdentity(path).value_or(""));
    return path;
}

bool Inputs::haveChanged(Duration quietFor) const {
    return std::ranges::any_of(
               m_identities,
               [](const auto& file) { return fileIdentity(file.first).value_or("") != file.second; }) &&
           std::ranges::none_of(m_identities,
                                [&](const auto& file) { return changedWithin(file.first, quietFor); });
}

} // namespace penstock
