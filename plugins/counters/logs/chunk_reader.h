#pragma once

#include "plugins/counters/logs/chunk.h"
#include "plugins/counters/logs/log_file.h"

namespace penstock::counters {

/// Cuts files into chunks. Where a line begins and ends depends on the bytes alone, so a replay finds the
/// same.
class ChunkReader {
public:
    struct Piece {
        Chunk chunk;      ///< Valid until the next read.
        std::int64_t end; ///< Where it began, if only part of a line is there yet.
    };

    /// Reads from `position` up to `end`. A last line without its break is taken if it is a whole JSON
    /// object, or if `isFinal`. Nothing if the file no longer matches the record.
    Result<std::optional<Piece>> read(LogFile& file, const LogRecord& record, std::int64_t position,
                                      std::int64_t end, bool isFinal);
    /// Moves the record past the last piece.
    void advance(LogRecord& record, const Piece& piece) const;

private:
    std::vector<char> m_buffer;
    std::int64_t m_bufferStart = 0;
    std::string m_beginning;
};

} // namespace penstock::counters
