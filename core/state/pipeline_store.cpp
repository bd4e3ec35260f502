#include "core/state/pipeline_store.h"

#include "core/state/columns.h"

namespace penstock {

Result<std::map<std::string, PipelineRecord>> PipelineStore::all() {
    std::map<std::string, PipelineRecord> records;
    TRY(m_database.run("SELECT name, paused, cursor, definition, removed FROM pipelines", {},
                       [&](const SqliteRow& row) -> Result<void> {
                           records.emplace(row.text(0),
                                           PipelineRecord{row.integer(1) != 0, instantIfAny(row, 2),
                                                          std::string(row.text(3)), instantIfAny(row, 4)});
                           return {};
                       }));
    return records;
}

Result<void> PipelineStore::save(std::string_view name, const PipelineRecord& record) {
    return m_database.run("REPLACE INTO pipelines VALUES (?, ?, ?, ?, ?)",
                          {name, storedFlag(record.isPaused), stored(record.cursor), record.definition,
                           stored(record.removed)});
}

Result<void> PipelineStore::addSkipped(std::string_view pipeline, const SkippedSlots& slots) {
    return m_database.run("INSERT INTO skipped_slots VALUES (NULL, ?, ?, ?, ?, ?)",
                          {pipeline, stored(slots.first), stored(slots.last),
                           slots.count ? Sqlite::Value(*slots.count) : nullptr, slots.reason});
}

Result<std::vector<SkippedSlots>> PipelineStore::skipped(std::string_view pipeline, std::int64_t before,
                                                         std::int64_t limit) {
    return selectAll<SkippedSlots>(m_database,
                                   "SELECT id, first, last, count, reason FROM skipped_slots WHERE pipeline "
                                   "= ? AND id < ? ORDER BY id DESC LIMIT ?",
                                   {pipeline, before, limit}, [](const SqliteRow& row) {
                                       return SkippedSlots{
                                           row.integer(0), instantAt(row, 1), instantAt(row, 2),
                                           row.isNull(3) ? std::nullopt : std::optional(row.integer(3)),
                                           std::string(row.text(4))};
                                   });
}

Result<bool> PipelineStore::hasDefinition(std::string_view id) {
    return !TRY(selectIntegers(m_database, "SELECT 1 FROM definitions WHERE id = ?", {id})).empty();
}

Result<void> PipelineStore::addDefinition(const StoredDefinition& definition) {
    return m_database.run("INSERT OR IGNORE INTO definitions VALUES (?1, ?3, ?2), (?3, NULL, ?4)",
                          {definition.id, definition.file, definition.settingsId, definition.settings});
}

Result<StoredDefinition> PipelineStore::definition(const std::string& id) {
    auto found = TRY(selectAll<StoredDefinition>(
        m_database,
        "SELECT file.json, settings.id, settings.json FROM definitions file JOIN definitions settings ON "
        "settings.id = file.settings WHERE file.id = ?",
        {id}, [&](const SqliteRow& row) {
            return StoredDefinition{id, std::string(row.text(0)), std::string(row.text(1)),
                                    std::string(row.text(2))};
        }));
    return found.empty() ? fail("the state file lacks the definition {}", id)
                         : Result<StoredDefinition>(std::move(found.front()));
}

Result<void> PipelineStore::dropUnused(Instant time) {
    TRY(m_database.run("DELETE FROM skipped_slots WHERE last < ?", {stored(time)}));
    TRY(m_database.run(
        "DELETE FROM backfills WHERE NOT EXISTS (SELECT 1 FROM runs WHERE backfill = backfills.id)"));
    TRY(m_database.run("DELETE FROM definitions WHERE settings IS NOT NULL AND id NOT IN (SELECT definition "
                       "FROM runs UNION SELECT definition FROM pipelines)"));
    return m_database.run("DELETE FROM definitions WHERE settings IS NULL AND id NOT IN (SELECT settings "
                          "FROM definitions WHERE settings IS NOT NULL)");
}

} // namespace penstock
