#include "plugins/counters/logs/intake_log.h"

#include "core/io/fingerprint.h"
#include "plugins/counters/logs/chunk.h"

namespace penstock::counters {
namespace {

// Numbers follow the clock, so that they go on growing after the file is lost or restored from a backup.
std::int64_t numberAt(Instant instant) {
    return std::chrono::microseconds(instant.time_since_epoch()).count();
}

} // namespace

Result<IntakeLog> IntakeLog::open(const Path& folder) {
    static const std::vector<std::string> migrations{
        "CREATE TABLE requests (number INTEGER PRIMARY KEY, bytes INTEGER NOT NULL, lines TEXT NOT NULL) "
        "STRICT;"
        "CREATE TABLE extent (trimmed INTEGER NOT NULL, last INTEGER NOT NULL) STRICT;"
        "INSERT INTO extent VALUES (0, 0);"
        "CREATE TABLE receipts (key TEXT PRIMARY KEY, body TEXT NOT NULL, number INTEGER NOT NULL) STRICT, "
        "WITHOUT ROWID;"
        "CREATE INDEX receipts_by_number ON receipts (number)"};
    TRY(createPrivateFolder(folder));
    Sqlite database = TRY(Sqlite::open(fileIn(folder), migrations, 16 << 10));
    TRY(syncToDisk(folder.parent_path()));
    return IntakeLog(std::move(database));
}

Result<std::vector<IntakeLog::Outcome>> IntakeLog::append(std::span<const Request> requests, Instant now) {
    std::vector<Outcome> outcomes;
    TRY(m_database.transact([&]() -> Result<void> {
        std::int64_t number = std::max(TRY(extent()).last, numberAt(now));
        TRY(m_database.run("DELETE FROM receipts WHERE number < ?", {numberAt(now - std::chrono::days(1))}));
        for (const auto& [lines, idempotencyKey] : requests) {
            Outcome& outcome = outcomes.emplace_back(Outcome::Appended);
            if (!idempotencyKey.empty()) {
                const std::string key = fingerprint(idempotencyKey);
                const std::string body = fingerprint(lines);
                TRY(m_database.run("SELECT body FROM receipts WHERE key = ?", {key},
                                   [&](const SqliteRow& row) -> Result<void> {
                                       outcome =
                                           row.text(0) == body ? Outcome::Repeated : Outcome::KeyIsTaken;
                                       return {};
                                   }));
                TRY(m_database.run("INSERT OR IGNORE INTO receipts VALUES (?, ?, ?)", {key, body, number}));
            }
            if (outcome == Outcome::Appended) {
                TRY(m_database.run("INSERT INTO requests VALUES (?, ?, ?)",
                                   {++number, std::ssize(lines), lines}));
            }
        }
        return m_database.run("UPDATE extent SET last = ?", {number});
    }));
    return outcomes;
}

Result<IntakeLog::Extent> IntakeLog::extent() {
    Extent extent;
    TRY(m_database.run("SELECT trimmed, last FROM extent", {}, [&](const SqliteRow& row) -> Result<void> {
        extent = {row.integer(0), row.integer(1)};
        return {};
    }));
    return extent;
}

Result<std::int64_t> IntakeLog::bytesAfter(std::int64_t number) {
    std::int64_t bytes = 0;
    TRY(m_database.run("SELECT sum(bytes) FROM requests WHERE number > ?", {number},
                       [&](const SqliteRow& row) -> Result<void> {
                           bytes = row.integer(0);
                           return {};
                       }));
    return bytes;
}

Result<std::int64_t> IntakeLog::read(std::int64_t after, std::int64_t end, std::string& lines) {
    while (after < end && lines.size() < longestLine) {
        TRY(m_database.run(
            "SELECT number, lines FROM requests WHERE number > ? AND number <= ? ORDER BY number LIMIT 1",
            {std::exchange(after, end), end}, [&](const SqliteRow& row) -> Result<void> {
                after = row.integer(0);
                lines += row.text(1);
                return {};
            }));
    }
    return after;
}

Result<void> IntakeLog::trim(std::int64_t number, Instant before) {
    std::int64_t last = 0;
    TRY(m_database.run("SELECT max(number) FROM requests WHERE number <= ?",
                       {std::min(number, numberAt(before))}, [&](const SqliteRow& row) -> Result<void> {
                           last = row.integer(0);
                           return {};
                       }));
    return last == 0 ? Result<void>() : m_database.transact([&]() -> Result<void> {
        TRY(m_database.run("DELETE FROM requests WHERE number <= ?", {last}));
        return m_database.run("UPDATE extent SET trimmed = ?", {last});
    });
}

} // namespace penstock::counters
