#pragma once

#include "core/model/result.h"

#include <cerrno>
#include <filesystem>
#include <optional>
#include <vector>

namespace penstock {

using Path = std::filesystem::path;

/// Owns a file descriptor.
class Descriptor {
public:
    Descriptor() = default;
    explicit Descriptor(int fd) : m_fd(fd) {}
    Descriptor(Descriptor&& other) noexcept : m_fd(std::exchange(other.m_fd, -1)) {}
    Descriptor& operator=(Descriptor&& other) noexcept {
        std::swap(m_fd, other.m_fd);
        return *this;
    }
    ~Descriptor();

    int get() const { return m_fd; }
    explicit operator bool() const { return m_fd >= 0; }

private:
    int m_fd = -1;
};

/// "cannot ACTION PATH: reason".
Failure fileFailure(std::string_view action, const Path& path, int error = errno);

/// open(2), closed on exec.
Result<Descriptor> openFile(const Path& path, int flags);
/// Fails, without reading on, if the file holds more than `limit` bytes.
Result<std::string> readFile(const Path& path, std::size_t limit = SIZE_MAX);
/// As `readFile`, but a missing file is no error.
Result<std::optional<std::string>> readFileIfAny(const Path& path);
/// Up to `count` bytes from `offset` on. A fault gives none.
std::string readAt(const Descriptor& file, std::int64_t offset, std::size_t count);

Result<void> writeAll(int fd, std::string_view bytes, const Path& name);
/// Creates or overwrites a file in place.
Result<void> writeFile(const Path& path, std::string_view bytes);

enum class Durability { Cached, OnDisk };
/// Readers see the whole old file or the whole new one. With `OnDisk`, so does the next boot.
Result<void> replaceFile(const Path& path, std::string_view bytes, Durability durability);

/// Flushes a file, or a folder's list of names, to disk.
Result<void> syncToDisk(const Path& path);
Result<void> enterFolder(const Path& path);
Result<void> createFolders(const Path& path);
/// Creates a folder, and its missing parents, for its owner's eyes only.
Result<void> createPrivateFolder(const Path& path);
bool pathExists(const Path& path);
bool isFolder(const Path& path);
/// A folder's entries by name. A missing folder has none.
Result<std::vector<std::filesystem::directory_entry>> listFolder(const Path& path);
/// Best effort: for things that nothing refers to any more.
void discard(const Path& path);

/// 16 random hex digits, for naming a file that must not meet another.
std::string uniqueName();

} // namespace penstock
