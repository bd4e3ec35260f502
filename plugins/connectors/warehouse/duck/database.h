#pragma once

#include "core/data/batch.h"
#include "core/io/file.h"
#include "core/model/time.h"
#include "plugins/connectors/warehouse/duck/nested_unions.h"

#include <duckdb.h>

#include <functional>
#include <map>
#include <memory>
#include <stop_token>

namespace penstock {

/// Owns one of DuckDB's handles.
template <typename Handle, void (*Destroy)(Handle*)>
class DuckHandle {
public:
    DuckHandle() = default;
    explicit DuckHandle(Handle handle) : m_handle(handle) {}
    DuckHandle(DuckHandle&& other) noexcept : m_handle(std::exchange(other.m_handle, {})) {}
    DuckHandle& operator=(DuckHandle&& other) noexcept {
        std::swap(m_handle, other.m_handle);
        return *this;
    }
    ~DuckHandle() { Destroy(&m_handle); }

    Handle get() const { return m_handle; }
    /// For a call that fills the handle in.
    Handle* address() { return &m_handle; }

private:
    Handle m_handle{};
};

struct DuckColumn {
    std::string name;
    std::string type; ///< As SQL spells it.

    bool operator==(const DuckColumn&) const = default;
};

/// The column of this name, whatever its case, or null.
const DuckColumn* findColumn(std::span<const DuckColumn> columns, std::string_view name);

/// A DuckDB database in memory, with one connection, for one thread at a time. It never reaches for the
/// network, and takes neither time zone nor calendar from the host.
///
/// SQL that cannot be parsed or bound fails as `Invalid`, and any work as `Cancelled` once `stop` is
/// requested.
class DuckDatabase {
public:
    struct Options {
        Path spillFolder;
        TimeZone zone{};
        std::optional<std::int64_t> memoryMiB{}; ///< By default, half of the machine's.
        std::optional<std::int64_t> threads{};
        std::stop_token stop{};
    };

    /// Whether a result is computed as it is read, or whole before the call returns. Only a whole one stays
    /// valid over later calls.
    enum class Rows { Streamed, Whole };

    static Result<std::unique_ptr<DuckDatabase>> open(const Options& options);

    /// Each of these takes one statement.
    Result<void> run(const std::string& sql);
    Result<std::unique_ptr<BatchReader>> read(const std::string& sql, Rows rows = Rows::Streamed);
    Result<std::vector<TextRow>> readAll(const std::string& sql);
    Result<std::vector<DuckColumn>> describe(const std::string& select);

    /// From now on, errors say `name` where DuckDB says `link`.
    void nameLink(const Path& link, std::string name) { m_linkNames[link] = std::move(name); }

    /// For calls that this class does not wrap.
    duckdb_connection connection() const { return m_connection.get(); }
    Failure failure(std::string_view message) const;
    /// Takes over `error`, which may be null.
    Result<void> check(duckdb_error_data error) const;

private:
    using Statement = DuckHandle<duckdb_prepared_statement, duckdb_destroy_prepare>;

    explicit DuckDatabase(std::stop_token stop) : m_stop(std::move(stop)) {}

    /// Holds a statement to one thread if it needs that, or else gives the session its threads back.
    Result<void> chooseThreads(const std::string& sql);
    /// Runs a statement of our own on the threads there are.
    Result<std::vector<TextRow>> ask(const std::string& sql);
    Result<Statement> prepare(const std::string& sql);
    Result<std::unique_ptr<BatchReader>> execute(const Statement& statement, Rows rows);

    std::stop_token m_stop;
    std::map<std::string, std::string> m_linkNames;
    UnionWatch m_unions;
    std::optional<std::string> m_usualThreads; ///< While it is held to one.
    DuckHandle<duckdb_database, duckdb_close> m_database;
    DuckHandle<duckdb_connection, duckdb_disconnect> m_connection;
    std::optional<std::stop_callback<std::function<void()>>> m_interrupter;
};

} // namespace penstock
