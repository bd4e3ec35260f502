#include "plugins/connectors/embedded/row_file.h"

namespace penstock {
namespace {

// No UTF-8 has this byte.
constexpr const char* afterAllKeys = "\xFF";

std::int64_t nowMs() {
    return currentInstant().time_since_epoch().count();
}

} // namespace

Result<RowFile> RowFile::open(const Path& path, std::optional<Duration> ttl) {
    // Rows are appended in the order they come, so a load in any key order scatters writes over the index
    // alone.
    static const std::vector<std::string> migrations{
        "CREATE TABLE rows (key TEXT NOT NULL UNIQUE, expires INTEGER, value TEXT NOT NULL) STRICT;"
        "CREATE INDEX rows_by_expiry ON rows (expires) WHERE expires IS NOT NULL",
        "CREATE TABLE revision (id BLOB NOT NULL) STRICT; INSERT INTO revision VALUES (randomblob(16))"};
    constexpr int pageSize = 16 << 10;
    Sqlite database = TRY(Sqlite::open(path, migrations, pageSize));
    TRY(database.run("PRAGMA cache_size = -131072"));

    return RowFile(std::move(database), ttl);
}

Result<RowTable::Values> RowFile::get(std::span<const std::string> keys) {
    RowTable::Values values;
    const Sqlite::Visitor keep = [&](const SqliteRow& row) -> Result<void> {
        values.back() = row.text(0);
        return {};
    };
    for (const std::string& key : keys) {
        values.emplace_back();
        TRY(m_database.run("SELECT value FROM rows WHERE key = ? AND (expires IS NULL OR expires > ?)",
                           {key, nowMs()}, keep));
    }
    return values;
}

Result<RowTable::KeyPage> RowFile::listKeys(const std::string& cursor) {
    constexpr std::int64_t keysPerPage = 10'000;
    RowTable::KeyPage page;
    // The `+` keeps SQLite on the index of keys, so that it reads no values.
    TRY(m_database.run(
        "SELECT key FROM rows WHERE key >= ? AND +rowid NOT IN (SELECT rowid FROM rows WHERE expires <= ?) "
        "ORDER BY key LIMIT ?",
        {cursor, nowMs(), keysPerPage + 1}, [&](const SqliteRow& row) -> Result<void> {
            page.keys.emplace_back(row.text(0));
            return {};
        }));
    if (std::ssize(page.keys) > keysPerPage) {
        page.next = std::move(page.keys.back());
        page.keys.pop_back();
    }
    return page;
}

Result<RowBlock> RowFile::scan(const RowTable::Range& range, std::size_t limit) {
    RowBlock rows;
    TRY(m_database.run(
        "SELECT key, value FROM rows WHERE key >= ?1 AND key < ?2 AND (expires IS NULL OR expires > ?3) "
        "ORDER BY key LIMIT ?4",
        {range.from.value_or(""), range.to.value_or(afterAllKeys), nowMs(), static_cast<std::int64_t>(limit)},
        [&](const SqliteRow& row) -> Result<void> {
            rows.add(row.text(0), row.text(1));
            return {};
        }));
    return rows;
}

Result<std::int64_t> RowFile::count(const RowTable::Range& range) {
    std::int64_t count = 0;
    TRY(m_database.run("SELECT (SELECT count(*) FROM rows WHERE key >= ?1 AND key < ?2) - count(*) FROM rows "
                       "WHERE expires <= ?3 AND +key >= ?1 AND +key < ?2",
                       {range.from.value_or(""), range.to.value_or(afterAllKeys), nowMs()},
                       [&](const SqliteRow& row) -> Result<void> {
                           count = row.integer(0);
                           return {};
                       }));
    return count;
}

Result<void> RowFile::put(const RowBlock& rows, Deadline deadline) {
    return write(deadline, [&]() -> Result<void> {
        for (std::size_t row = 0; row < rows.rowCount(); ++row) {
            TRY(store(rows.key(row), rows.value(row)));
        }
        return {};
    });
}

Result<RowTable::Presence> RowFile::compareAndSet(std::span<const RowTable::Swap> swaps, Deadline deadline) {
    RowTable::Presence made;
    const std::int64_t now = nowMs();
    TRY(write(deadline, [&]() -> Result<void> {
        for (const RowTable::Swap& swap : swaps) {
            made.push_back(TRY(trySwap(swap, now)));
        }
        return {};
    }));
    return made;
}

// One search of the index each, where reading and then writing would take two.
Result<bool> RowFile::trySwap(const RowTable::Swap& swap, std::int64_t now) {
    if (!swap.replacement) {
        const bool isExpected = TRY(get({&swap.key, 1})).front() == swap.expected;
        TRY(isExpected ? store(swap.key, std::nullopt) : Result<void>());
        return isExpected;
    }
    const Sqlite::Value expires = m_ttl ? Sqlite::Value(now + m_ttl->count()) : nullptr;
    TRY(swap.expected ? m_database.run("UPDATE rows SET expires = ?2, value = ?3 WHERE key = ?1 AND value = "
                                       "?5 AND (expires IS NULL OR expires > ?4)",
                                       {swap.key, expires, *swap.replacement, now, *swap.expected})
                      : m_database.run("INSERT INTO rows VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET "
                                       "expires = ?2, value = ?3 WHERE expires <= ?4",
                                       {swap.key, expires, *swap.replacement, now}));
    bool isMade = false;
    TRY(m_database.run("SELECT changes()", {}, [&](const SqliteRow& row) -> Result<void> {
        isMade = row.integer(0) > 0;
        return {};
    }));
    return isMade;
}

Result<void> RowFile::remove(std::span<const std::string> keys, Deadline deadline) {
    return write(deadline, [&]() -> Result<void> {
        for (const std::string& key : keys) {
            TRY(store(key, std::nullopt));
        }
        return {};
    });
}

Result<void> RowFile::store(std::string_view key, std::optional<std::string_view> value) {
    if (!value) {
        return m_database.run("DELETE FROM rows WHERE key = ?", {key});
    }
    return m_database.run(
        "INSERT INTO rows VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET expires = ?2, value = ?3 "
        "WHERE expires IS NOT ?2 OR value <> ?3",
        {key, m_ttl ? Sqlite::Value(nowMs() + m_ttl->count()) : nullptr, *value});
}

Result<RowTable::Presence> RowFile::has(std::span<const std::string> keys) {
    return findEach("SELECT 1 FROM rows WHERE key = ? AND (expires IS NULL OR expires > ?)", keys);
}

Result<RowTable::Presence> RowFile::renew(std::span<const std::string> keys, Deadline deadline) {
    RowTable::Presence presence;
    TRY(write(deadline, [&]() -> Result<void> {
        presence = TRY(findEach(fmt::format("UPDATE rows SET expires = ?2 + {} WHERE key = ?1 AND (expires "
                                            "IS NULL OR expires > ?2) RETURNING 1",
                                            m_ttl.value().count()),
                                keys));
        return {};
    }));
    return presence;
}

Result<RowTable::Presence> RowFile::findEach(const std::string& sql, std::span<const std::string> keys) {
    RowTable::Presence presence;
    const Sqlite::Visitor found = [&](const SqliteRow& /*row*/) -> Result<void> {
        presence.back() = true;
        return {};
    };
    for (const std::string& key : keys) {
        presence.push_back(false);
        TRY(m_database.run(sql, {key, nowMs()}, found));
    }
    return presence;
}

Result<RowTable::State> RowFile::state() {
    RowTable::State state{.instance = "embedded"};
    TRY(m_database.run("SELECT hex(id), (SELECT count(*) FROM rows WHERE expires <= ?) FROM revision",
                       {nowMs()}, [&](const SqliteRow& row) -> Result<void> {
                           state.revision = row.text(0);
                           state.census = std::to_string(row.integer(1));
                           return {};
                       }));
    return state;
}

Result<void> RowFile::commit() {
    if (m_database.inTransaction()) {
        std::ignore = write({}, [&]() -> Result<void> {
            TRY(m_database.run("DELETE FROM rows WHERE expires <= ?", {nowMs()}));
            TRY(m_database.run("UPDATE revision SET id = randomblob(16)"));
            return m_database.run("COMMIT");
        });
    }
    return std::exchange(m_writes, {});
}

Result<void> RowFile::write(Deadline deadline, const std::function<Result<void>()>& work) {
    if (m_writes && !m_database.inTransaction()) {
        m_database.setPatience(
            std::max(Duration(1), std::chrono::ceil<Duration>(deadline - std::chrono::steady_clock::now())));
        m_writes = m_database.run("BEGIN IMMEDIATE");
    }
    if (m_writes) {
        m_writes = work();
    }
    if (!m_writes && m_database.inTransaction()) {
        std::ignore = m_database.run("ROLLBACK");
    }
    return m_writes;
}

} // namespace penstock
