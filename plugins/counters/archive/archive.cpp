#include "plugins/counters/archive/archive.h"

#include "core/io/file_lock.h"
#include "plugins/counters/archive/spool.h"
#include "plugins/counters/logs/chunk.h"

#include <fcntl.h>
#include <ranges>

namespace penstock::counters {

Result<SqlEngine*> Archive::engine() {
    if (!m_warehouse) {
        m_warehouse = TRY(m_setup.connect("warehouse"));
    }
    return m_warehouse->sqlEngine();
}

// From the names of the folders, so that the warehouse is opened only when there is work for it.
Result<std::vector<Date>> Archive::days() const {
    const TableName table = m_settings.archiveTable();
    std::vector<Date> days;
    for (const auto& entry : TRY(listFolder(m_settings.warehouseFolder() / table.schema / table.name))) {
        const std::string name = entry.path().filename();
        if (const auto day = parseDate(name.substr(name.find('=') + 1))) {
            days.push_back(*day);
        }
    }
    return days;
}

Result<void> Archive::drain(const std::string& tailer, const std::stop_token& stop) {
    const FileLock lock = TRY(FileLock::acquire(m_settings.folder / "archive.lock", stop));
    const Path archived = archivedStateFile(m_settings, tailer);
    for (const Path& batch : TRY(Spool::sealedBatches(m_settings))) {
        // One from a backup may be only the start of what the archive has under its name.
        if (batch.filename() > TRY(SpoolState::read(archived)).batch) {
            const SpoolState state = TRY(SpoolState::read(batch / sealedStateName));
            for (const std::string& name : state.sizes | std::views::keys) {
                if (stop.stop_requested()) {
                    return fail(Error::Kind::Cancelled, "cancelled");
                }
                TRY(moveIn(batch / name, tailer).within("cannot archive " + (batch / name).native()));
            }
            TRY(createFolders(archived.parent_path()));
            TRY(state.batch.empty() ? fail("{} has lost its {}", batch.native(), sealedStateName)
                                    : state.write(archived));
        }
        discard(batch);
    }
    const Date first = dateAt(m_settings.archive->oldestKept(currentInstant()), m_settings.zone);
    if (const auto held = TRY(days()); !held.empty() && std::ranges::min(held) < first) {
        TRY(TRY(engine())->dropPartitionsBefore(m_settings.archiveTable(), first));
    }
    return {};
}

Result<void> Archive::moveIn(const Path& file, const std::string& tailer) {
    const Date day = TRY(parseDate(file.filename().native()));
    // By its descriptor, since a path would be taken for a pattern.
    const Descriptor source = TRY(openFile(file, O_RDONLY));
    SqlEngine& warehouse = *TRY(engine());
    const Dialect& sql = warehouse.dialect();
    // One thread streams the rows, where several would gather them in memory to keep their order.
    TableWrite write{
        m_settings.archiveTable(),
        {{"dt", {SqlValue::Type::Date, formatDate(day)}},
         {"batch", {SqlValue::Type::String, file.parent_path().filename()}}},
        fmt::format("SET threads = 1; SELECT make_timestamptz(time * 1000) AS time, key, metric, sums, "
                    "event, {0} AS tailer FROM read_csv('/proc/self/fd/{1}', delim = '{2}', quote = '{3}', "
                    "escape = '{3}', header = false, auto_detect = false, new_line = '\\n', max_line_size = "
                    "8000000, buffer_size = 16000000, "
                    "columns = {{time: 'BIGINT', key: 'VARCHAR', metric: 'VARCHAR', sums: 'VARCHAR', event: "
                    "'VARCHAR'}})",
                    sql.quoteString(tailer), source.get(), Spool::delimiter, Spool::quote),
        {}};
    write.run.date = day;
    write.run.zone = m_settings.zone;
    TRY(TRY(warehouse.stage(write))->commit());
    return {};
}

Result<std::unique_ptr<BatchReader>> Archive::select(std::string_view columns, std::optional<Date> day,
                                                     std::string_view rest) {
    if (const auto held = TRY(days()); day ? !std::ranges::contains(held, *day) : held.empty()) {
        return nullptr;
    }
    SqlEngine& warehouse = *TRY(engine());
    const Dialect& sql = warehouse.dialect();
    return warehouse.query(fmt::format(
        "SELECT {} FROM (FROM {} WHERE {}) {}", columns, sql.quoteTable(m_settings.archiveTable()),
        day ? "dt = " + sql.literal({SqlValue::Type::Date, formatDate(*day)}) : "true", rest));
}

Result<std::int64_t> Archive::exportEvents(const std::string& tailer, std::optional<Date> day,
                                           const Path& file) {
    const Descriptor out = TRY(openFile(file, O_WRONLY | O_CREAT | O_TRUNC));
    EventParser parser(m_settings);
    const Instant horizon = currentInstant() + furthestAhead;
    std::int64_t events = 0;
    if (const auto reader =
            TRY(select("event", day, "WHERE tailer = " + standardDialect().quoteString(tailer)))) {
        while (const auto batch = TRY(reader->next())) {
            std::string lines;
            for (std::int64_t row = 0; row < batch->rowCount(); ++row) {
                const std::string line = textRow(reader->columns(), *batch, row).front().value_or("");
                lines.append(line).append(chunkPadding, '\n');
                const std::string_view copy =
                    std::string_view(lines).substr(lines.size() - chunkPadding - line.size(), line.size());
                events += parser.parse(copy, horizon).value_or(nullptr) != nullptr ? 1 : 0;
                lines.resize(lines.size() - chunkPadding + 1);
            }
            TRY(writeAll(out.get(), lines, file));
        }
    }
    TRY(syncToDisk(file));
    TRY(syncToDisk(file.parent_path()));
    return events;
}

} // namespace penstock::counters
