#include "plugins/transfer/records/record_file.h"

#include <xxhash.h>

#include <fcntl.h>

namespace penstock {
namespace {

constexpr std::string_view heading = "penstock records 1\n";

Failure damaged(const Path& path) {
    return fitForAlerts(fail("{} is damaged", path.string()));
}

} // namespace

std::uint64_t RecordFile::Chunk::checksumWith(std::string_view bytes) const {
    return XXH3_64bits_withSeed(bytes.data(), bytes.size(), std::uint64_t{part} << 32 | records);
}

RecordFile::RecordFile(Path path, Descriptor file)
    : m_path(std::move(path)),
      m_file(std::make_shared<const Descriptor>(std::move(file))),
      m_parts(RecordWriter::partCount),
      m_size(std::ssize(heading)) {}

Result<RecordFile> RecordFile::open(const Path& path) {
    RecordFile file(path, TRY(openFile(path, O_RDONLY)));
    std::error_code unknown;
    const std::uintmax_t fileSize = std::filesystem::file_size(path, unknown);
    if (unknown || readAt(*file.m_file, 0, heading.size()) != heading) {
        return damaged(path);
    }
    while (true) {
        const std::string head = readAt(*file.m_file, file.m_size, sizeof(Chunk));
        std::string_view rest = head;
        if (head.size() != sizeof(Chunk)) {
            return damaged(path);
        }
        const auto chunk = takeFront<Chunk>(rest);
        if (chunk.part >= RecordWriter::partCount || chunk.size > fileSize ||
            chunk.checksumWith(readAt(*file.m_file, file.m_size + std::ssize(head), chunk.size)) !=
                chunk.checksum) {
            return damaged(path);
        }
        if (chunk.records == 0) {
            return file;
        }
        file.index(chunk);
    }
}

void RecordFile::index(const Chunk& chunk) {
    m_parts[chunk.part].push_back({m_size + std::int64_t{sizeof chunk}, chunk.size});
    m_size += static_cast<std::int64_t>(sizeof chunk + chunk.size);
    m_recordCount += chunk.records;
}

Result<void> RecordFile::read(std::uint32_t part, const std::function<void(std::string_view)>& take) const {
    for (const Extent& extent : m_parts[part]) {
        const std::string bytes = readAt(*m_file, extent.offset, extent.size);
        if (bytes.size() != extent.size) {
            return damaged(m_path);
        }
        take(bytes);
    }
    return {};
}

Result<RecordWriter> RecordWriter::create(const Path& folder, std::string_view extension) {
    const Path path = folder / (uniqueName() + std::string(extension));
    Descriptor file = TRY(openFile(path, O_RDWR | O_CREAT | O_EXCL));
    TRY(writeAll(file.get(), heading, path));
    return RecordWriter(RecordFile(path, std::move(file)));
}

void RecordWriter::flush(std::uint32_t part) {
    Buffer& buffer = m_buffers[part];
    RecordFile::Chunk chunk{part, std::exchange(buffer.records, 0), buffer.bytes.size()};
    chunk.checksum = chunk.checksumWith(buffer.bytes.view());
    if (m_writes) {
        m_writes = writeAll(m_file.m_file->get(), std::string(bytesOf(chunk)).append(buffer.bytes.view()),
                            m_file.path());
    }
    m_file.index(chunk);
    buffer.bytes.clear();
}

Result<RecordFile> RecordWriter::finish() && {
    for (std::uint32_t part = 0; part < partCount; ++part) {
        if (m_buffers[part].records > 0) {
            flush(part);
        }
    }
    // The empty chunk.
    flush(0);
    TRY(std::move(m_writes));
    return std::move(m_file);
}

} // namespace penstock
