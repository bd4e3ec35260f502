#include "core/state/outbox_store.h"

#include "core/model/alert_json.h"
#include "core/state/columns.h"

namespace penstock {

Result<std::int64_t> OutboxStore::add(std::string_view channel, const Notification& notification, Instant now,
                                      bool isTest) {
    TRY(m_database.run("INSERT INTO messages VALUES (NULL, ?, ?, ?, 'pending', 0, '', '', NULL, ?)",
                       {channel, storedFlag(isTest), stored(now), toText(toJson(notification))}));
    return m_database.lastRowId();
}

Result<void> OutboxStore::save(const Message& message) {
    return m_database.run(
        "UPDATE messages SET state = ?1, attempts = ?2, ticket = ?3, error = ?4, ended = ?5, "
        "json = iif(?5 IS NULL, json, '') WHERE id = ?6",
        {nameOf(message.state), message.attempts, message.ticket, message.error, stored(message.ended),
         message.id});
}

Result<std::vector<Message>> OutboxStore::select(std::string_view clauses, Sqlite::Values values) {
    return selectAll<Message>(
        m_database,
        fmt::format(
            "SELECT id, channel, test, created, state, attempts, ticket, error, ended FROM messages {}",
            clauses),
        values, [](const SqliteRow& row) -> Result<Message> {
            const auto state = TRY(enumAt<MessageState>(row, 4));
            return Message{row.integer(0),
                           std::string(row.text(1)),
                           row.integer(2) != 0,
                           instantAt(row, 3),
                           state,
                           row.integer(5),
                           std::string(row.text(6)),
                           std::string(row.text(7)),
                           instantIfAny(row, 8)};
        });
}

Result<Message> OutboxStore::find(std::int64_t id) {
    auto found = TRY(select("WHERE id = ?", {id}));
    return found.empty() ? fail(Error::Kind::NotFound, "there is no message {}", id)
                         : Result<Message>(std::move(found.front()));
}

Result<Notification> OutboxStore::notification(std::int64_t id) {
    return TRY(selectAll<Notification>(
                   m_database, "SELECT json FROM messages WHERE id = ?", {id},
                   [](const SqliteRow& row) { return readJson(row.text(0), notificationFromJson); }))
        .at(0);
}

Result<std::vector<Message>> OutboxStore::pending(std::string_view channel) {
    return select("WHERE channel = ? AND ended IS NULL ORDER BY test DESC, id", {channel});
}

Result<std::map<std::string, std::int64_t>> OutboxStore::pendingCounts() {
    std::map<std::string, std::int64_t> counts;
    TRY(m_database.run("SELECT channel, count(*) FROM messages WHERE ended IS NULL GROUP BY channel", {},
                       [&](const SqliteRow& row) -> Result<void> {
                           counts.emplace(row.text(0), row.integer(1));
                           return {};
                       }));
    return counts;
}

Result<ChannelRecord> OutboxStore::channel(std::string_view name) {
    const auto found = TRY(selectAll<ChannelRecord>(
        m_database, "SELECT tried, failures, failing_since, hold_until, error FROM channels WHERE name = ?",
        {name}, [](const SqliteRow& row) {
            return ChannelRecord{instantAt(row, 0), row.integer(1), instantIfAny(row, 2), instantAt(row, 3),
                                 std::string(row.text(4))};
        }));
    return found.empty() ? ChannelRecord() : found.front();
}

Result<void> OutboxStore::saveChannel(std::string_view name, const ChannelRecord& record) {
    return m_database.run("REPLACE INTO channels VALUES (?, ?, ?, ?, ?, ?)",
                          {name, stored(record.tried), record.failures, stored(record.failingSince),
                           stored(record.holdUntil), record.error});
}

Result<std::int64_t> OutboxStore::dropBefore(Instant time, std::int64_t most) {
    return std::ssize(TRY(selectIntegers(
        m_database,
        "DELETE FROM messages WHERE id IN (SELECT id FROM messages WHERE ended < ? LIMIT ?) RETURNING id",
        {stored(time), most})));
}

} // namespace penstock
