#pragma once

#include "plugins/counters/logs/chunk.h"
#include "plugins/counters/store/checkpoint.h"

namespace penstock::counters {

/// Keeps bad lines in `set-aside.jsonl`, each with its place and its fault. When that has 64 MiB it becomes
/// `set-aside.old.jsonl`.
class SetAside {
public:
    explicit SetAside(const Path& folder) : m_file(fileIn(folder)) {}

    static Path fileIn(const Path& folder) { return folder / "set-aside.jsonl"; }

    /// `line` lies in the chunk's text.
    void add(const Chunk& chunk, std::string_view line, std::string_view fault);
    /// A failure is only logged, since bad lines never stop the stream.
    void write();
    /// Notes the lines since the last call.
    void report(Mishap& badLines, Instant now);

private:
    Path m_file;
    std::string m_unwritten;
    std::int64_t m_count = 0;
    std::string m_lastCause;
};

} // namespace penstock::counters
