#pragma once

#include "core/io/file.h"

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <variant>

struct sqlite3;
struct sqlite3_stmt;

namespace penstock {

/// The current row of a query. Text is valid until the visitor returns.
class SqliteRow {
public:
    explicit SqliteRow(sqlite3_stmt* statement) : m_statement(statement) {}

    bool isNull(int column) const;
    std::int64_t integer(int column) const;
    double real(int column) const;
    std::string_view text(int column) const;

private:
    sqlite3_stmt* m_statement;
};

/// A SQLite file with numbered migrations, in WAL mode, whose commits are on disk when they return.
/// For one thread at a time. A transaction that is open when it is destroyed is rolled back.
class Sqlite {
public:
    using Value = std::variant<std::nullptr_t, std::int64_t, double, std::string_view>;
    using Values = std::initializer_list<Value>;
    using Visitor = std::function<Result<void>(const SqliteRow&)>;

    /// Opens or creates the file, and applies the migrations it lacks in one transaction. Its format version
    /// is the number applied. A file of a later version is refused and left as it was. An empty path
    /// gives a database in memory.
    static Result<Sqlite> open(const Path& path, std::span<const std::string> migrations,
                               int pageSize = 4096);

    /// Copies a file, which may be in use, as it is at one moment.
    static Result<void> copy(const Path& from, const Path& to);

    /// Runs one statement. It stays prepared, so values belong in `values`.
    Result<void> run(std::string_view sql, Values values = {}, const Visitor& visit = {});
    /// Runs `work` in a write transaction: all of it is committed, or none.
    Result<void> transact(const std::function<Result<void>()>& work);
    /// How long to wait for another process's lock; at first, 30 s.
    void setPatience(std::chrono::milliseconds patience);
    bool inTransaction() const;
    std::int64_t lastRowId() const;

private:
    struct Closer {
        void operator()(sqlite3* database) const;
        void operator()(sqlite3_stmt* statement) const;
    };

    Sqlite(Path path, sqlite3* database) : m_path(std::move(path)), m_database(database) {}

    Result<void> runScript(const std::string& sql);
    Result<std::size_t> formatVersion(std::size_t newestKnown);
    Failure lastFailure() const;

    Path m_path;
    std::unique_ptr<sqlite3, Closer> m_database;
    std::map<std::string, std::unique_ptr<sqlite3_stmt, Closer>, std::less<>> m_statements;
};

} // namespace penstock
