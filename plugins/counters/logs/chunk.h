#pragma once

#include "core/model/time.h"

#include <functional>
#include <optional>

namespace penstock::counters {

/// A longer line is set aside.
constexpr std::size_t longestLine = 1 << 20;
/// How many bytes past a chunk's end may be read, as simdjson does.
constexpr std::size_t chunkPadding = 64;

/// Whole lines of one log. The last may lack its line break.
struct Chunk {
    std::string_view text;
    std::string_view source;   ///< For messages.
    std::int64_t position = 0; ///< Of its first byte, in a file.
    /// The start of its file, which tells its format. Nothing for what Penstock wrote, which is JSON Lines.
    std::optional<std::string_view> beginning{};
    std::string_view firstLineFault{}; ///< Why that is no event, whatever it holds.
    bool isArchived = false;
};

/// Gives the time of the chunk's last event, if it had any.
using ChunkTaker = std::function<Result<std::optional<Instant>>(const Chunk&)>;

} // namespace penstock::counters
