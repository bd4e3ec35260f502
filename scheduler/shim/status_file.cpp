#include "scheduler/shim/status_file.h"

#include "scheduler/shim/process_tree.h"

#include <cerrno>
#include <fcntl.h>
#include <unistd.h>

namespace penstock::shim {
namespace {

// It divides a disk block, so a record is appended whole or not at all.
constexpr std::size_t recordSize = 128;

std::size_t firstRecord(std::string_view contents, std::string_view key) {
    for (std::size_t at = 0; at + recordSize <= contents.size(); at += recordSize) {
        if (contents.substr(at).starts_with(key)) {
            return at;
        }
    }
    return std::string_view::npos;
}

} // namespace

int claim(const StatusPlace& place, const std::string& firstLine) {
    const int fd = ::open(place.file.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (fd < 0) {
        return -1;
    }
    std::string record = place.key + firstLine;
    const auto used = static_cast<off_t>(record.size());
    record.resize(recordSize);
    int error = writeText(fd, record) ? 0 : errno;
    if (error == 0) {
        const off_t start = ::lseek(fd, 0, SEEK_CUR) - static_cast<off_t>(recordSize);
        ::lseek(fd, 0, SEEK_SET);
        error = firstRecord(readToEnd(fd), place.key) == static_cast<std::size_t>(start) ? 0 : EEXIST;
        ::fcntl(fd, F_SETFL, 0);
        ::lseek(fd, start + used, SEEK_SET);
    }
    if (error != 0) {
        ::close(fd);
        errno = error;
        return -1;
    }
    return fd;
}

std::optional<std::string> statusIn(std::string_view contents, std::string_view key) {
    const auto at = firstRecord(contents, key);
    if (at == std::string_view::npos) {
        return std::nullopt;
    }
    const auto text = contents.substr(at + key.size(), recordSize - key.size());
    return std::string(text.substr(0, text.find('\0')));
}

} // namespace penstock::shim
