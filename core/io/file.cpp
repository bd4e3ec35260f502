#include "core/io/file.h"

#include "core/model/text.h"

#include <algorithm>
#include <array>
#include <fcntl.h>
#include <random>
#include <sys/stat.h>
#include <unistd.h>

namespace penstock {

namespace fs = std::filesystem;

Descriptor::~Descriptor() {
    if (m_fd >= 0) {
        ::close(m_fd);
    }
}

Failure fileFailure(std::string_view action, const Path& path, int error) {
    return fail("cannot {} {}: {}", action, path.string(), std::generic_category().message(error));
}

Result<Descriptor> openFile(const Path& path, int flags) {
    Descriptor file(::open(path.c_str(), flags | O_CLOEXEC, 0666));
    if (!file) {
        return fileFailure((flags & O_CREAT) != 0 ? "write" : "read", path);
    }
    return file;
}

Result<std::string> readFile(const Path& path, std::size_t limit) {
    const Descriptor file = TRY(openFile(path, O_RDONLY | O_NONBLOCK));
    if (struct stat status{}; ::fstat(file.get(), &status) == 0 && S_ISFIFO(status.st_mode)) {
        return invalid("{} is a pipe, not a file", path.string());
    }
    std::string bytes;
    std::array<char, 16384> block; // NOLINT(cppcoreguidelines-pro-type-member-init): read() fills it
    while (const auto count = TEMP_FAILURE_RETRY(::read(file.get(), block.data(), block.size()))) {
        if (count < 0) {
            return fileFailure("read", path);
        }
        bytes.append(block.data(), count);
        if (bytes.size() > limit) {
            return invalid("{} is larger than the limit of {} bytes", path.string(),
                           grouped(static_cast<std::int64_t>(limit)));
        }
    }
    return bytes;
}

Result<std::optional<std::string>> readFileIfAny(const Path& path) {
    if (::access(path.c_str(), F_OK) != 0 && errno == ENOENT) {
        return std::nullopt;
    }
    return TRY(readFile(path));
}

std::string readAt(const Descriptor& file, std::int64_t offset, std::size_t count) {
    std::string bytes(count, '\0');
    bytes.resize(std::max<ssize_t>(::pread(file.get(), bytes.data(), count, offset), 0));
    return bytes;
}

Result<void> writeAll(int fd, std::string_view bytes, const Path& name) {
    while (!bytes.empty()) {
        const auto count = TEMP_FAILURE_RETRY(::write(fd, bytes.data(), bytes.size()));
        if (count < 0) {
            return fileFailure("write", name);
        }
        bytes.remove_prefix(count);
    }
    return {};
}

Result<void> writeFile(const Path& path, std::string_view bytes) {
    const Descriptor file = TRY(openFile(path, O_WRONLY | O_CREAT | O_TRUNC));
    return writeAll(file.get(), bytes, path);
}

Result<void> replaceFile(const Path& path, std::string_view bytes, Durability durability) {
    const Path draft = path.parent_path() / ("." + uniqueName());
    auto result = [&]() -> Result<void> {
        const Descriptor file(::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
        if (!file) {
            return fileFailure("write", path);
        }
        TRY(writeAll(file.get(), bytes, path));
        const bool onDisk = durability == Durability::OnDisk;
        if ((onDisk && ::fsync(file.get()) != 0) || ::rename(draft.c_str(), path.c_str()) != 0) {
            return fileFailure("write", path);
        }
        return onDisk ? syncToDisk(draft.has_parent_path() ? draft.parent_path() : ".") : Result<void>();
    }();
    if (!result) {
        discard(draft);
    }
    return result;
}

Result<void> syncToDisk(const Path& path) {
    const Descriptor file = TRY(openFile(path, O_RDONLY));
    if (::fsync(file.get()) != 0) {
        return fileFailure("write", path);
    }
    return {};
}

Result<void> enterFolder(const Path& path) {
    return ::chdir(path.c_str()) == 0 ? Result<void>() : fileFailure("enter", path);
}

Result<void> createFolders(const Path& path) {
    std::error_code error;
    fs::create_directories(path, error);
    if (error) {
        return fileFailure("create", path, error.value());
    }
    return {};
}

Result<void> createPrivateFolder(const Path& path) {
    if (path.has_parent_path()) {
        TRY(createFolders(path.parent_path()));
    }
    if (::mkdir(path.c_str(), 0700) != 0 && (errno != EEXIST || ::chmod(path.c_str(), 0700) != 0)) {
        return fileFailure("create", path);
    }
    return {};
}

bool pathExists(const Path& path) {
    std::error_code error;
    return fs::exists(path, error);
}

bool isFolder(const Path& path) {
    std::error_code error;
    return fs::is_directory(path, error);
}

Result<std::vector<fs::directory_entry>> listFolder(const Path& path) {
    std::vector<fs::directory_entry> entries;
    std::error_code error;
    for (fs::directory_iterator it(path, error); !error && it != fs::directory_iterator();
         it.increment(error)) {
        entries.push_back(*it);
    }
    if (error && error != std::errc::no_such_file_or_directory) {
        return fileFailure("read", path, error.value());
    }
    std::ranges::sort(entries, {}, [](const auto& entry) -> const auto& { return entry.path().native(); });
    return entries;
}

void discard(const Path& path) {
    std::error_code ignored;
    fs::remove_all(path, ignored);
}

std::string uniqueName() {
    thread_local std::random_device random;
    return fmt::format("{:08x}{:08x}", random(), random());
}

} // namespace penstock
