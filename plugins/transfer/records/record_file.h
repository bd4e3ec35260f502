#pragma once

#include "core/data/text_buffer.h"
#include "core/io/file.h"

#include <functional>
#include <memory>
#include <span>

namespace penstock {

/// A finished file of records, each of which belongs to a numbered part that can be read alone. Copies share
/// the open file, which stays readable if it is renamed or removed.
///
/// The format is a line with its version, then chunks that each have a `Chunk` before them, then one that is
/// empty.
class RecordFile {
public:
    /// Reads it all once, and fails if it is damaged or cut short.
    static Result<RecordFile> open(const Path& path);

    const Path& path() const { return m_path; }
    std::int64_t recordCount() const { return m_recordCount; }
    /// Hands over a part's records in runs of whole ones, in the order they were added.
    Result<void> read(std::uint32_t part, const std::function<void(std::string_view)>& take) const;

private:
    friend class RecordWriter;
    struct Chunk {
        std::uint32_t part = 0;
        std::uint32_t records = 0;
        std::uint64_t size = 0;
        std::uint64_t checksum = 0;

        std::uint64_t checksumWith(std::string_view bytes) const;
    };
    struct Extent {
        std::int64_t offset;
        std::size_t size;
    };

    RecordFile(Path path, Descriptor file);
    /// Takes note of the chunk that follows those known so far.
    void index(const Chunk& chunk);

    Path m_path;
    std::shared_ptr<const Descriptor> m_file;
    std::vector<std::vector<Extent>> m_parts;
    std::int64_t m_recordCount = 0;
    std::int64_t m_size;
};

/// Writes a RecordFile, holding back about 16 KiB for each part.
class RecordWriter {
public:
    static constexpr std::uint32_t partCount = 256;

    /// The file gets a new name with this extension.
    static Result<RecordWriter> create(const Path& folder, std::string_view extension);

    /// One record, made of both texts. A failure to write is reported by `finish`.
    void add(std::uint32_t part, std::string_view head, std::string_view tail = {}) {
        Buffer& buffer = m_buffers[part];
        buffer.bytes.append(head);
        buffer.bytes.append(tail);
        ++buffer.records;
        if (buffer.bytes.size() >= bytesPerChunk) [[unlikely]] {
            flush(part);
        }
    }
    Result<RecordFile> finish() &&;

private:
    static constexpr std::size_t bytesPerChunk = 16'000;
    struct Buffer {
        TextBuffer bytes;
        std::uint32_t records = 0;
    };

    explicit RecordWriter(RecordFile file) : m_file(std::move(file)) {}
    void flush(std::uint32_t part);

    RecordFile m_file;
    std::vector<Buffer> m_buffers{partCount};
    Result<void> m_writes;
};

/// The bytes of a value as it lies in memory.
template <typename T>
std::string_view bytesOf(const T& value) {
    static_assert(std::has_unique_object_representations_v<T>);
    return {reinterpret_cast<const char*>(&value), sizeof value};
}

/// Takes such a value from the front of `bytes`, which must hold one.
template <typename T>
T takeFront(std::string_view& bytes) {
    T value;
    std::memcpy(&value, bytes.data(), sizeof value);
    bytes.remove_prefix(sizeof value);
    return value;
}

} // namespace penstock
