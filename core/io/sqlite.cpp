#include "core/io/sqlite.h"

#include "core/io/file_lock.h"

#include <sqlite3.h>

namespace penstock {
namespace {

constexpr std::chrono::seconds usualPatience(30);

int bind(sqlite3_stmt* statement, int index, const Sqlite::Value& value) {
    if (const auto* number = std::get_if<std::int64_t>(&value)) {
        return sqlite3_bind_int64(statement, index, *number);
    }
    if (const auto* number = std::get_if<double>(&value)) {
        return sqlite3_bind_double(statement, index, *number);
    }
    if (const auto* text = std::get_if<std::string_view>(&value)) {
        // A null pointer would bind NULL, not the empty string.
        const char* bytes = text->empty() ? "" : text->data();
        return sqlite3_bind_text64(statement, index, bytes, text->size(), SQLITE_STATIC, SQLITE_UTF8);
    }
    return sqlite3_bind_null(statement, index);
}

} // namespace

bool SqliteRow::isNull(int column) const {
    return sqlite3_column_type(m_statement, column) == SQLITE_NULL;
}

std::int64_t SqliteRow::integer(int column) const {
    return sqlite3_column_int64(m_statement, column);
}

double SqliteRow::real(int column) const {
    return sqlite3_column_double(m_statement, column);
}

std::string_view SqliteRow::text(int column) const {
    const auto* bytes = static_cast<const char*>(sqlite3_column_blob(m_statement, column));
    return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(m_statement, column))};
}

void Sqlite::Closer::operator()(sqlite3* database) const {
    sqlite3_close_v2(database);
}

void Sqlite::Closer::operator()(sqlite3_stmt* statement) const {
    sqlite3_finalize(statement);
}

Result<Sqlite> Sqlite::open(const Path& path, std::span<const std::string> migrations, int pageSize) {

    sqlite3* handle = nullptr;
    const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    const int status = sqlite3_open_v2(path.empty() ? ":memory:" : path.c_str(), &handle, flags, nullptr);
    Sqlite database(path, handle);
    if (status != SQLITE_OK) {
        return database.lastFailure();
    }
    database.setPatience(usualPatience);

    // Closing would fold a later version's log into its file, which is not ours to touch.
    sqlite3_db_config(handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
    const auto version = TRY(database.formatVersion(migrations.size()));
    sqlite3_db_config(handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, nullptr);

    // With the log's two files left in place, a reader needs no room on the disk.
    int keepsLogFiles = 1;
    sqlite3_file_control(handle, "main", SQLITE_FCNTL_PERSIST_WAL, &keepsLogFiles);
    TRY(database.runScript(
        "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA journal_size_limit = 16777216"));
    std::string mode;
    TRY(database.run("PRAGMA journal_mode", {}, [&](const SqliteRow& row) -> Result<void> {
        mode = row.text(0);
        return {};
    }));
    if (mode != "wal" && !path.empty()) {
        // Two processes that switch to WAL at once fail instead of waiting for each other.
        const auto lock = TRY(FileLock::acquire(path.parent_path(), FileLock::Mode::Exclusive));
        TRY(database.runScript(fmt::format("PRAGMA page_size = {}; PRAGMA journal_mode = WAL", pageSize)));
    }
    if (version < migrations.size()) {
        TRY(database.transact([&]() -> Result<void> {
            for (const auto& migration : migrations.subspan(TRY(database.formatVersion(migrations.size())))) {
                TRY(database.runScript(migration));
            }
            return database.runScript(fmt::format("PRAGMA user_version = {}", migrations.size()));
        }));
    }
    return database;
}

Result<std::size_t> Sqlite::formatVersion(std::size_t newestKnown) {
    std::size_t version = 0;
    TRY(run("PRAGMA user_version", {}, [&](const SqliteRow& row) -> Result<void> {
        version = row.integer(0);
        return {};
    }));
    if (version > newestKnown) {
        return invalid("{} was written by a newer version of Penstock (format {}; this one reads up to {}). "
                       "Upgrade Penstock; the file was not changed",
                       m_path.string(), version, newestKnown);
    }
    return version;
}

Result<void> Sqlite::copy(const Path& from, const Path& to) {
    sqlite3* handle = nullptr;
    const int status = sqlite3_open_v2(from.c_str(), &handle, SQLITE_OPEN_READONLY, nullptr);
    Sqlite source(from, handle);
    if (status != SQLITE_OK) {
        return source.lastFailure();
    }
    source.setPatience(usualPatience);
    TRY(source.run("VACUUM INTO ?", {to.native()}).within("copying to " + to.native()));
    return syncToDisk(to);
}

void Sqlite::setPatience(std::chrono::milliseconds patience) {
    sqlite3_busy_timeout(m_database.get(), static_cast<int>(patience.count()));
}

Result<void> Sqlite::run(std::string_view sql, Values values, const Visitor& visit) {
    auto cached = m_statements.find(sql);
    if (cached == m_statements.end()) {
        sqlite3_stmt* prepared = nullptr;
        if (sqlite3_prepare_v3(m_database.get(), sql.data(), static_cast<int>(sql.size()),
                               SQLITE_PREPARE_PERSISTENT, &prepared, nullptr) != SQLITE_OK) {
            return lastFailure();
        }
        cached = m_statements.emplace(sql, prepared).first;
    }
    const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_reset)> statement(cached->second.get(),
                                                                            sqlite3_reset);
    int index = 0;
    for (const auto& value : values) {
        if (bind(statement.get(), ++index, value) != SQLITE_OK) {
            return lastFailure();
        }
    }
    for (int status = sqlite3_step(statement.get()); status != SQLITE_DONE;
         status = sqlite3_step(statement.get())) {
        if (status != SQLITE_ROW) {
            return lastFailure();
        }
        if (visit) {
            TRY(visit(SqliteRow(statement.get())));
        }
    }
    return {};
}

Result<void> Sqlite::transact(const std::function<Result<void>()>& work) {
    TRY(run("BEGIN IMMEDIATE"));
    const auto rollBack = [](sqlite3* database) {
        if (sqlite3_get_autocommit(database) == 0) {
            sqlite3_exec(database, "ROLLBACK", nullptr, nullptr, nullptr);
        }
    };
    const std::unique_ptr<sqlite3, decltype(rollBack)> unlessCommitted(m_database.get());
    TRY(work());
    return run("COMMIT");
}

bool Sqlite::inTransaction() const {
    return sqlite3_get_autocommit(m_database.get()) == 0;
}

std::int64_t Sqlite::lastRowId() const {
    return sqlite3_last_insert_rowid(m_database.get());
}

Result<void> Sqlite::runScript(const std::string& sql) {
    if (sqlite3_exec(m_database.get(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) {
        return lastFailure();
    }
    return {};
}

Failure Sqlite::lastFailure() const {
    const int code = sqlite3_errcode(m_database.get());
    const int cause =
        code == SQLITE_IOERR || code == SQLITE_CANTOPEN ? sqlite3_system_errno(m_database.get()) : 0;
    return fail("{}: {}{}", m_path.string(), sqlite3_errmsg(m_database.get()),
                cause != 0 ? " (" + std::generic_category().message(cause) + ")" : "");
}

} // namespace penstock
