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
constexpr std::int64_t format = 1;

Path spoolFolder(const CounterSettings& settings) {
    return settings.folder / "spool";
}

Path stateFile(const CounterSettings& settings) {
    return settings.folder / "spool.json";
}

Result<std::optional<Json>> readState(const CounterSettings& settings) {
    const auto text = TRY(readFileIfAny(stateFile(settings)));
    if (!text) {
        return std::nullopt;
    }
    const auto state = parseJson(*text);
    if (!state || settingFromJson(*state)["format"].integer() != format) {
        return invalid("{} is damaged, or was written by a newer version of Penstock",
                       stateFile(settings).native());
    }
    return *state;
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

Result<Spool> Spool::open(const CounterSettings& settings) {
    Spool spool(settings);
    const auto state = TRY(readState(settings));
    if (!state) {
        TRY(spool.seal());
        return spool;
    }
    std::map<std::string, std::int64_t> sizes;
    TRY(readJson(toText(*state), [&](const Json& json) {
            spool.m_batch = stringAt(json, "batch");
            spool.m_logs = logRecordsFromJson(json.at("logs"));
            for (const auto& [date, bytes] : json.at("sizes").as_object()) {
                sizes[date] = bytes.as_int64();
            }
            return true;
        }).within(stateFile(settings).native()));
    for (const auto& file : TRY(listFolder(spool.batchFolder()))) {
        const auto size = sizes.find(file.path().filename());
        if (size == sizes.end()) {
            discard(file.path());
            continue;
        }
        std::error_code error;
        std::filesystem::resize_file(file.path(),
                                     std::min<std::uintmax_t>(size->second, file.file_size(error)), error);
        if (error) {
            return fileFailure("shorten", file.path(), error.value());
        }
    }
    TRY(spool.seal());
    return spool;
}

Result<std::vector<Path>> Spool::sealedBatches(const CounterSettings& settings) {
    // In this order: a batch is named in the state before it has a folder.
    const auto entries = TRY(listFolder(spoolFolder(settings)));
    const std::string current = stringOrEmpty(TRY(readState(settings)).value_or(Json()), "batch");
    std::vector<Path> folders;
    for (const auto& entry : entries) {
        if (entry.path().filename() != current) {
            folders.push_back(entry.path());
        }
    }
    return folders;
}

Path Spool::batchFolder() const {
    return spoolFolder(*m_settings) / m_batch;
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
        const Path path = batchFolder() / formatDate(dateAt(instantOf(start), m_settings->zone));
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
    if (std::ranges::equal(logs, m_logs, {}, extent, extent)) {
        return {};
    }
    TRY(write());
    for (auto& [start, day] : m_days) {
        if (std::exchange(day.isDirty, false)) {
            TRY(syncToDisk(batchFolder() / formatDate(dateAt(instantOf(start), m_settings->zone))));
        }
    }
    if (!m_days.empty()) {
        TRY(syncToDisk(batchFolder()));
        TRY(syncToDisk(spoolFolder(*m_settings)));
    }
    m_logs = logs;
    return save();
}

bool Spool::isDue(Instant now) const {
    return now - m_began >= longestBatch ||
           std::ranges::fold_left(m_days | std::views::values | std::views::transform(&Day::bytes), 0L,
                                  std::plus()) >= largestBatch;
}

Result<void> Spool::seal() {
    m_began = currentInstant();
    m_batch = cctz::format("%Y%m%dT%H%M%SZ-", m_began, cctz::utc_time_zone()) + uniqueName().substr(8);
    m_days.clear();
    m_firstKept = m_clock.startOf(Window::Day, minuteOf(m_settings->archive->oldestKept(m_began)));
    return save();
}

Result<void> Spool::save() {
    JsonObject state{{"format", format}, {"batch", m_batch}};
    JsonObject sizes;
    for (const auto& [start, day] : m_days) {
        sizes[formatDate(dateAt(instantOf(start), m_settings->zone))] = day.bytes;
    }
    state["sizes"] = std::move(sizes);
    state["logs"] = toJson(m_logs);
    return replaceFile(stateFile(*m_settings), toText(state), Durability::OnDisk);
}

} // namespace penstock::counters
