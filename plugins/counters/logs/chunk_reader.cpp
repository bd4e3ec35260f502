#include "plugins/counters/logs/chunk_reader.h"

#include "core/io/fingerprint.h"
#include "core/model/text.h"
#include "core/parsing/json_syntax.h"

namespace penstock::counters {
namespace {

constexpr std::int64_t longestHeader = 64 << 10;

// A file that is truncated under a writer that does not append starts with a hole.
std::string_view withoutHole(std::string_view text) {
    return text.substr(std::min(text.find_first_not_of('\0'), text.size()));
}

bool isWholeObject(std::string_view line) {
    line = trimmed(withoutByteOrderMark(withoutHole(line)));
    return line.starts_with('{') && isJson(line);
}

} // namespace

Result<std::optional<ChunkReader::Piece>> ChunkReader::read(LogFile& file, const LogRecord& record,
                                                            std::int64_t position, std::int64_t end,
                                                            bool isFinal) {
    const std::size_t before = std::min(position, fingerprintBytes);
    const std::size_t wanted = before + std::min<std::size_t>(end - position, longestLine);
    m_buffer.resize(fingerprintBytes + longestLine + chunkPadding);
    m_bufferStart = position - static_cast<std::int64_t>(before);
    const std::size_t count = TRY(file.read(m_bufferStart, std::span(m_buffer).first(wanted)));
    m_beginning = TRY(file.read(0, longestHeader));
    // Afterwards, so that a truncation at any moment is noticed.
    if (count < wanted || !TRY(file.matches(record))) {
        return std::nullopt;
    }

    const std::string_view preceding(m_buffer.data(), before);
    std::string_view text(m_buffer.data() + before, count - before);
    const bool startsMidLine = before > 0 && preceding.back() != '\n' && preceding.back() != '\0';
    const std::size_t whole = text.rfind('\n') + 1;
    const bool isOverlong = whole == 0 && text.size() == longestLine;
    if (isOverlong && text.front() == '\0') {
        text.remove_suffix(withoutHole(text).size());
    } else if (!isOverlong &&
               (position + std::ssize(text) < end || !(isFinal || isWholeObject(text.substr(whole))))) {
        text = text.substr(0, whole);
    }

    Piece piece{
        {.text = text, .source = record.path, .position = position, .isArchived = position < record.seen},
        position + std::ssize(text)};
    Chunk& chunk = piece.chunk;
    if (record.kind != LogRecord::Kind::Export) {
        chunk.beginning = m_beginning;
    }
    if (startsMidLine && trimmed(preceding).ends_with('}')) {
        chunk.firstLineFault = "it follows a whole object on the same line";
    } else if (startsMidLine) {
        // The start of this line has been set aside.
        chunk.text.remove_prefix(std::min(text.find('\n'), text.size()));
        chunk.position = piece.end - std::ssize(chunk.text);
    } else if (isOverlong && text.front() != '\0') {
        chunk.firstLineFault = "it is longer than 1 MiB";
    }
    return piece;
}

void ChunkReader::advance(LogRecord& record, const Piece& piece) const {
    record.counted = piece.end;
    if (record.counted <= record.seen) {
        return;
    }
    const std::string_view bytes(m_buffer.data(), record.counted - m_bufferStart);
    const std::size_t covered = std::min(record.counted, fingerprintBytes);
    if (m_bufferStart == 0) {
        record.head = fingerprint(bytes.substr(0, covered));
    }
    record.tail = fingerprint(bytes.substr(bytes.size() - covered));
    record.seen = record.counted;
}

} // namespace penstock::counters
