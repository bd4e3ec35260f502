#include "plugins/counters/events/set_aside.h"

#include "core/model/log.h"
#include "core/model/text.h"

#include <fcntl.h>

namespace penstock::counters {
namespace {

constexpr std::uintmax_t largestFile = 64 << 20;
constexpr std::size_t mostOfALine = 64 << 10;

} // namespace

void SetAside::add(const Chunk& chunk, std::string_view line, std::string_view fault) {
    const std::int64_t position = chunk.position + (line.data() - chunk.text.data());
    ++m_count;
    m_lastCause = fmt::format("{}, byte {}: {}", printable(chunk.source), position, fault);
    m_unwritten += toText(JsonObject{{"file", chunk.source},
                                     {"byte", position},
                                     {"reason", fault},
                                     {"line", line.substr(0, mostOfALine)}});
    m_unwritten += '\n';
}

void SetAside::write() {
    if (m_unwritten.empty()) {
        return;
    }
    std::error_code error;
    if (std::filesystem::file_size(m_file, error) >= largestFile && !error) {
        std::filesystem::rename(m_file, Path(m_file).replace_extension(".old.jsonl"), error);
    }
    const auto written =
        openFile(m_file, O_WRONLY | O_APPEND | O_CREAT).and_then([&](const Descriptor& file) {
            return std::expected<void, Error>(writeAll(file.get(), m_unwritten, m_file));
        });
    if (!written) {
        log::warning("{}", written.error().message);
    }
    m_unwritten.clear();
}

void SetAside::report(Mishap& badLines, Instant now) {
    if (m_count == 0) {
        return;
    }
    log::warning("{} set aside in {}, the last at {}", counted(m_count, "line"), m_file.native(),
                 m_lastCause);
    badLines.note(std::exchange(m_count, 0), now, m_lastCause);
}

} // namespace penstock::counters
