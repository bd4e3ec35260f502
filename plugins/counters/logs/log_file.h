#pragma once

#include "core/io/file.h"
#include "plugins/counters/logs/log_record.h"

namespace penstock::counters {

/// How many bytes each of a record's two hashes covers, at most.
constexpr std::int64_t fingerprintBytes = 1024;

inline Instant instantOfFileTime(std::int64_t nanoseconds) {
    return Instant(Duration(nanoseconds / 1'000'000));
}

struct FileStatus {
    std::string inode; ///< With its device and its time of birth, since inodes are reused.
    std::int64_t bytes = 0;
    std::int64_t modified = 0; ///< In nanoseconds.
    Instant changed{};
    bool isDeleted = false;

    /// Nothing unless it is a regular file.
    static std::optional<FileStatus> of(const Path& path);
};

/// An open log. One that gzip has packed reads as its text.
class LogFile {
public:
    /// `scratch` is a folder for unpacking.
    static Result<LogFile> open(const Path& path, const Path& scratch);

    bool isPacked() const { return m_isPacked; }
    Result<FileStatus> status() const;
    /// Its first `fingerprintBytes`, without unpacking the rest.
    Result<std::string> beginning();
    Result<std::int64_t> length();
    /// Fewer bytes only at its end.
    Result<std::size_t> read(std::int64_t offset, std::span<char> into);
    Result<std::string> read(std::int64_t offset, std::int64_t count);

    /// Whether it has the bytes that were seen.
    Result<bool> matches(const LogRecord& record);

private:
    LogFile(Path path, Path scratch, Descriptor file)
        : m_path(std::move(path)), m_scratch(std::move(scratch)), m_file(std::move(file)) {}

    Result<int> text();
    Result<Descriptor> unpack(std::int64_t most) const;

    Path m_path;
    Path m_scratch;
    Descriptor m_file;
    bool m_isPacked = false;
    Descriptor m_unpacked;
};

/// Whether a file that starts so may be the record's. An empty record fits none.
bool beginsLike(std::string_view beginning, const LogRecord& record);

} // namespace penstock::counters
