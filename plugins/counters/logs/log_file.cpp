#include "plugins/counters/logs/log_file.h"

#include "core/io/fingerprint.h"

#include <zlib.h>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace penstock::counters {
namespace {

std::int64_t nanoseconds(const statx_timestamp& time) {
    return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

std::optional<FileStatus> statusAt(int descriptor, const char* path) {
    struct statx found{};
    if (::statx(descriptor, path, AT_EMPTY_PATH, STATX_BASIC_STATS | STATX_BTIME, &found) != 0 ||
        !S_ISREG(found.stx_mode)) {
        return std::nullopt;
    }
    return FileStatus{fmt::format("{:x}.{:x}.{:x}.{:x}", found.stx_dev_major, found.stx_dev_minor,
                                  found.stx_ino, nanoseconds(found.stx_btime)),
                      static_cast<std::int64_t>(found.stx_size), nanoseconds(found.stx_mtime),
                      instantOfFileTime(nanoseconds(found.stx_ctime)), found.stx_nlink == 0};
}

} // namespace

std::optional<FileStatus> FileStatus::of(const Path& path) {
    return statusAt(AT_FDCWD, path.c_str());
}

Result<LogFile> LogFile::open(const Path& path, const Path& scratch) {
    LogFile file(path, scratch, TRY(openFile(path, O_RDONLY | O_NONBLOCK)));
    file.m_isPacked = readAt(file.m_file, 0, 2) == "\x1f\x8b";
    return file;
}

Result<FileStatus> LogFile::status() const {
    auto status = statusAt(m_file.get(), "");
    return status ? Result<FileStatus>(std::move(*status)) : fileFailure("read", m_path);
}

Result<Descriptor> LogFile::unpack(std::int64_t most) const {
    Descriptor out(::open(m_scratch.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600));
    ::lseek(m_file.get(), 0, SEEK_SET);
    const std::unique_ptr<gzFile_s, decltype(&::gzclose)> in(::gzdopen(::dup(m_file.get()), "rb"), ::gzclose);
    if (!out || !in) {
        return fileFailure("unpack", m_path);
    }
    std::string block(std::min<std::int64_t>(most, 1 << 20), '\0');
    int status = Z_OK;
    for (int count = 1; count > 0 && most > 0 && status == Z_OK; most -= std::max(count, 0)) {
        count = ::gzread(in.get(), block.data(), block.size());
        ::gzerror(in.get(), &status);
        TRY(writeAll(out.get(), std::string_view(block).substr(0, std::max(count, 0)), m_scratch));
    }
    return status == Z_OK ? Result<Descriptor>(std::move(out))
                          : fail("cannot unpack {}: it is damaged or cut short", m_path.native());
}

Result<int> LogFile::text() {
    if (m_isPacked && !m_unpacked) {
        m_unpacked = TRY(unpack(INT64_MAX));
    }
    return (m_isPacked ? m_unpacked : m_file).get();
}

Result<std::string> LogFile::beginning() {
    return m_isPacked && !m_unpacked ? readAt(TRY(unpack(fingerprintBytes)), 0, fingerprintBytes)
                                     : read(0, fingerprintBytes);
}

Result<std::int64_t> LogFile::length() {
    const auto status = statusAt(TRY(text()), "");
    return status ? Result<std::int64_t>(status->bytes) : fileFailure("read", m_path);
}

Result<std::size_t> LogFile::read(std::int64_t offset, std::span<char> into) {
    const auto count = TEMP_FAILURE_RETRY(::pread(TRY(text()), into.data(), into.size(), offset));
    return count >= 0 ? Result<std::size_t>(count) : fileFailure("read", m_path);
}

Result<std::string> LogFile::read(std::int64_t offset, std::int64_t count) {
    std::string bytes(count, '\0');
    bytes.resize(TRY(read(offset, bytes)));
    return bytes;
}

Result<bool> LogFile::matches(const LogRecord& record) {
    const std::int64_t covered = std::min(record.seen, fingerprintBytes);
    return record.seen == 0 || (beginsLike(TRY(beginning()), record) &&
                                fingerprint(TRY(read(record.seen - covered, covered))) == record.tail);
}

bool beginsLike(std::string_view beginning, const LogRecord& record) {
    return record.seen > 0 &&
           fingerprint(beginning.substr(0, std::min(record.seen, fingerprintBytes))) == record.head;
}

} // namespace penstock::counters
