#include "plugins/counters/archive/spool.h"

#include "core/model/text.h"

#include <algorithm>
#include <fcntl.h>
#include <ranges>

namespace penstock::counters {

using namespace std::chrono_literals;

namespace {

// Each batch is a file in the warehouse for each of its dates.
constexpr auto longestBatch = 15min;
constexpr std::int64_t largestBatch = 256 << 20;

Path spoolFolder(const CounterSettings& settings) {
    return settings.folder / "spool";
}

void appendField(TextBuffer& out, std::string_view text, char end) {
    bool isPlain = true;
    for (const char c : text) {
        isPlain &= static_cast<unsigned char>(c) >= ' ';
    }
    if (isPlain) [[likely]] {
        out.append(text);
    } else {
        const std::string quote(1, Spool::quote);
        out.append(quote + replaceAll(text, quote, quote + quote) + quote);
    }
    out.append(end);
}

} // namespace

Spool::Spool(const CounterSettings& settings) : m_settings(&settings), m_clock(settings.zone) {}

Result<Spool> Spool::open(const CounterSettings& settings, const std::string& tailer) {
    Spool spool(settings);
    spool.m_state = TRY(SpoolState::read(currentStateFile(settings)));
    if (SpoolState archived = TRY(SpoolState::read(archivedStateFile(settings, tailer)));
        archived.batch >= spool.m_state.batch) {
        spool.m_state = std::move(archived);
    } else {
        TRY(spool.dropUncommitted());
    }
    TRY(spool.seal());
    return spool;
}

Result<void> Spool::dropUncommitted() {
    for (const auto& file : TRY(listFolder(batchFolder()))) {
        const auto size = m_state.sizes.find(file.path().filename());
        std::error_code error;
        if (size == m_state.sizes.end()) {
            std::filesystem::remove(file.path(), error);
        } else {
            std::filesystem::resize_file(
                file.path(), std::min<std::uintmax_t>(size->second, file.file_size(error)), error);
        }
        if (error) {
            return fileFailure("shorten", file.path(), error.value());
        }
    }
    return {};
}

Result<std::vector<Path>> Spool::sealedBatches(const CounterSettings& settings) {
    // In this order: a batch is named in the state before it has a folder.
    const auto entries = TRY(listFolder(spoolFolder(settings)));
    const std::string current = TRY(SpoolState::read(currentStateFile(settings))).batch;
    std::vector<Path> folders;
    for (const auto& entry : entries) {
        if (entry.path().filename() != current) {
            folders.push_back(entry.path());
        }
    }
    return folders;
}

Path Spool::batchFolder() const {
    return spoolFolder(*m_settings) / m_state.batch;
}

std::string Spool::fileNameOf(Minute day) const {
    return formatDate(dateAt(instantOf(day), m_settings->zone));
}

void Spool::add(const Event& event, std::string_view json) {
    const Minute day = m_clock.startOf(Window::Day, minuteOf(event.time));
    if (day < m_firstKept) {
        return;
    }
    m_sums.clear();
    for (const auto& [name, amount] : std::views::zip(m_settings->sums, event.amounts)) {
        if (amount) {
            m_sums.append(m_sums.size() == 0 ? '{' : ',');
            m_sums.appendJsonString(name);
            m_sums.append(':');
            m_sums.appendJsonString(sumText(*amount));
        }
    }
    m_sums.append(m_sums.size() == 0 ? "" : "}");
    TextBuffer& out = m_days[day].unwritten;
    appendInteger(out, event.time.time_since_epoch().count());
    out.append(delimiter);
    appendField(out, event.key, delimiter);
    appendField(out, event.metric, delimiter);
    appendField(out, m_sums.view(), delimiter);
    appendField(out, json, '\n');
}

Result<void> Spool::write() {
    for (auto& [start, day] : m_days) {
        if (day.unwritten.size() == 0) {
            continue;
        }
        const Path path = batchFolder() / fileNameOf(start);
        TRY(createFolders(batchFolder()));
        const Descriptor file = TRY(openFile(path, O_WRONLY | O_APPEND | O_CREAT));
        TRY(writeAll(file.get(), day.unwritten.view(), path));
        // The disk starts on it now, so that the commit has little to wait for.
        ::sync_file_range(file.get(), day.bytes, 0, SYNC_FILE_RANGE_WRITE);
        day.bytes += static_cast<std::int64_t>(day.unwritten.size());
        day.isDirty = true;
        day.unwritten.clear();
        if (m_days.size() > 2) {
            day.unwritten = {};
        }
    }
    return {};
}

Result<void> Spool::commit(const std::vector<LogRecord>& logs) {
    const auto extent = [](const LogRecord& log) { return std::tie(log.id, log.seen); };
    if (std::ranges::equal(logs, m_state.logs, {}, extent, extent)) {
        return {};
    }
    TRY(write());
    for (auto& [start, day] : m_days) {
        if (std::exchange(day.isDirty, false)) {
            TRY(syncToDisk(batchFolder() / fileNameOf(start)));
            m_state.sizes[fileNameOf(start)] = day.bytes;
        }
    }
    if (!m_days.empty()) {
        TRY(syncToDisk(batchFolder()));
        TRY(syncToDisk(spoolFolder(*m_settings)));
    }
    m_state.logs = logs;
    return m_state.write(currentStateFile(*m_settings));
}

bool Spool::isDue(Instant now) const {
    return now - m_began >= longestBatch ||
           std::ranges::fold_left(m_days | std::views::values | std::views::transform(&Day::bytes), 0L,
                                  std::plus()) >= largestBatch;
}

Result<void> Spool::seal() {
    if (!m_state.batch.empty() && isFolder(batchFolder())) {
        TRY(m_state.write(batchFolder() / sealedStateName));
    }
    const auto number = parseNumber(m_state.batch.substr(0, m_state.batch.find('-'))).value_or(0);
    // Hosts that share a warehouse have the same numbers.
    m_state.batch = fmt::format("{:09}-{}", number + 1, uniqueName().substr(8));
    m_state.sizes.clear();
    m_days.clear();
    m_began = currentInstant();
    m_firstKept = m_clock.startOf(Window::Day, minuteOf(m_settings->archive->oldestKept(m_began)));
    return m_state.write(currentStateFile(*m_settings));
}

} // namespace penstock::counters
