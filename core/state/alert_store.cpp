#include "core/state/alert_store.h"

#include "core/model/alert_json.h"
#include "core/state/columns.h"

namespace penstock {
namespace {

/// From a row of `id, json`.
template <typename T>
Result<T> numberedAt(const SqliteRow& row, T (*read)(const Json&)) {
    T item = TRY(readJson(row.text(1), read));
    item.id = row.integer(0);
    return item;
}

Result<Promise> promiseAt(const SqliteRow& row) {
    const RunStamp stamp{TRY(parseDate(row.text(3))), instantAt(row, 2)};
    return Promise{std::string(row.text(0)), std::string(row.text(1)), stamp, row.integer(4)};
}

} // namespace

Result<std::int64_t> AlertStore::cursor() {
    return TRY(selectIntegers(m_database, "SELECT event FROM alert_cursor")).at(0);
}

Result<void> AlertStore::moveCursor(std::int64_t event) {
    return m_database.run("UPDATE alert_cursor SET event = ?", {event});
}

Result<void> AlertStore::save(Alert& alert) {
    alert.id = TRY(selectIntegers(
                       m_database,
                       "INSERT INTO alerts VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, 0, ?) ON CONFLICT (id) DO "
                       "UPDATE SET "
                       "cause = excluded.cause, ended = excluded.ended, json = excluded.json RETURNING id",
                       {alert.id, alert.identity(), alert.label("alertname"), alert.label("pipeline"),
                        alert.label("task"), alert.cause, stored(alert.ended), toText(toJson(alert))}))
                   .at(0);
    return {};
}

Result<std::vector<Alert>> AlertStore::select(std::string_view clauses, Sqlite::Values values) {
    return selectAll<Alert>(m_database, fmt::format("SELECT id, json FROM alerts {}", clauses), values,
                            [](const SqliteRow& row) { return numberedAt(row, alertFromJson); });
}

Result<Alert> AlertStore::find(std::int64_t id) {
    auto found = TRY(select("WHERE id = ?", {id}));
    return found.empty() ? fail(Error::Kind::NotFound, "there is no alert {}", id)
                         : Result<Alert>(std::move(found.front()));
}

Result<std::vector<Alert>> AlertStore::list(bool onlyFiring, std::int64_t before, std::int64_t limit) {
    return select(onlyFiring ? "INDEXED BY unsettled_alerts WHERE NOT settled AND ended IS NULL AND id < ? "
                               "ORDER BY id DESC LIMIT ?"
                             : "WHERE id < ? ORDER BY id DESC LIMIT ?",
                  {before, limit});
}

Result<std::int64_t> AlertStore::firingCount() {
    return TRY(selectIntegers(m_database, "SELECT count(*) FROM alerts WHERE cause = 0 AND ended IS NULL"))
        .at(0);
}

Result<std::optional<Alert>> AlertStore::firingLike(const Alert& alert) {
    auto found = TRY(select("WHERE identity = ? AND ended IS NULL", {alert.identity()}));
    return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

Result<std::vector<Alert>> AlertStore::firingFor(std::string_view pipeline,
                                                 std::optional<std::string_view> task) {
    return task ? select("WHERE pipeline = ? AND task = ? AND ended IS NULL", {pipeline, *task})
                : select("WHERE pipeline = ? AND ended IS NULL", {pipeline});
}

Result<std::vector<Alert>> AlertStore::endedLike(const Alert& alert, Instant since) {
    return select("WHERE identity = ? AND ended >= ?", {alert.identity(), stored(since)});
}

Result<std::vector<Alert>> AlertStore::firingBecauseOf(std::int64_t cause) {
    return select("WHERE cause = ? AND ended IS NULL", {cause});
}

Result<std::vector<Alert>> AlertStore::unsettled() {
    return select("INDEXED BY unsettled_alerts WHERE NOT settled ORDER BY id", {});
}

Result<void> AlertStore::settle(std::int64_t id) {
    return m_database.run("UPDATE alerts SET settled = 1 WHERE id = ?", {id});
}

Result<Notices> AlertStore::notices(std::int64_t alert) {
    Notices notices;
    TRY(m_database.run(
        "SELECT channel, time, revision, occasion, incident, message FROM notices WHERE alert = ?", {alert},
        [&](const SqliteRow& row) -> Result<void> {
            const auto occasion = TRY(enumAt<Occasion>(row, 3));
            notices[std::string(row.text(0))] = {instantAt(row, 1), static_cast<int>(row.integer(2)),
                                                 occasion, std::string(row.text(4)), row.integer(5)};
            return {};
        }));
    return notices;
}

Result<void> AlertStore::saveNotice(std::int64_t alert, std::string_view channel, const Notice& notice) {
    return m_database.run("REPLACE INTO notices VALUES (?, ?, ?, ?, ?, ?, ?)",
                          {alert, channel, stored(notice.time), notice.revision, nameOf(notice.occasion),
                           notice.incident, notice.message});
}

Result<void> AlertStore::save(Silence& silence) {
    TRY(m_database.run("REPLACE INTO silences VALUES (nullif(?, 0), ?, ?)",
                       {silence.id, stored(silence.ends), toText(toJson(silence))}));
    silence.id = m_database.lastRowId();
    return {};
}

Result<std::vector<Silence>> AlertStore::silences(Instant time, std::int64_t before, std::int64_t limit) {
    return selectAll<Silence>(
        m_database, "SELECT id, json FROM silences WHERE ends > ? AND id < ? ORDER BY id DESC LIMIT ?",
        {stored(time), before, limit}, [](const SqliteRow& row) { return numberedAt(row, silenceFromJson); });
}

Result<void> AlertStore::add(const Promise& promise) {
    return m_database.run("INSERT INTO promises VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET run = "
                          "excluded.run WHERE excluded.run > run",
                          {promise.pipeline, promise.task, stored(promise.stamp.slot),
                           formatDate(promise.stamp.date), promise.run});
}

Result<void> AlertStore::remove(const Promise& promise) {
    return m_database.run("DELETE FROM promises WHERE pipeline = ? AND task = ? AND slot = ?",
                          {promise.pipeline, promise.task, stored(promise.stamp.slot)});
}

Result<std::vector<Promise>> AlertStore::promises() {
    return selectAll<Promise>(m_database, "SELECT * FROM promises ORDER BY pipeline, task, slot", {},
                              promiseAt);
}

Result<std::vector<Promise>> AlertStore::promises(std::string_view pipeline, std::string_view task) {
    return selectAll<Promise>(m_database,
                              "SELECT * FROM promises WHERE pipeline = ? AND task = ? ORDER BY slot",
                              {pipeline, task}, promiseAt);
}

Result<std::int64_t> AlertStore::dropBefore(Instant time, std::int64_t most) {
    TRY(m_database.run("DELETE FROM silences WHERE ends < ?", {stored(time)}));
    return std::ssize(TRY(selectIntegers(m_database,
                                         "DELETE FROM alerts WHERE id IN (SELECT id FROM alerts WHERE "
                                         "settled AND ended < ? LIMIT ?) RETURNING id",
                                         {stored(time), most})));
}

} // namespace penstock
