#include "core/io/fingerprint.h"

#include <xxhash.h>

#include <sys/stat.h>

namespace penstock {

std::string fingerprint(std::string_view bytes) {
    const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

Result<std::string> fileIdentity(const Path& path) {
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0) {
        return fileFailure("read", path);
    }
    // The change time is there because `cp -p` and `rsync -t` set the modification time back.
    return fmt::format("{} {} {}.{} {}.{}", status.st_ino, status.st_size, status.st_mtim.tv_sec,
                       status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

} // namespace penstock
