#pragma once

#include "core/io/sqlite.h"
#include "plugins/api/row_store.h"

namespace penstock {

/// The rows of one table and family in a SQLite file, with RowTable's meanings, for one thread at a time.
class RowFile {
public:
    static Result<RowFile> open(const Path& path, std::optional<Duration> ttl);

    Result<RowTable::Values> get(std::span<const std::string> keys);
    Result<RowTable::Presence> has(std::span<const std::string> keys);
    Result<RowTable::KeyPage> listKeys(const std::string& cursor);
    Result<RowBlock> scan(const RowTable::Range& range, std::size_t limit);
    Result<std::int64_t> count(const RowTable::Range& range);
    Result<RowTable::State> state();

    /// Writes join one transaction, which `commit` ends. After one fails, all fail until then, and none is
    /// kept.
    Result<void> put(const RowBlock& rows, Deadline deadline);
    Result<RowTable::Presence> compareAndSet(std::span<const RowTable::Swap> swaps, Deadline deadline);
    Result<void> remove(std::span<const std::string> keys, Deadline deadline);
    Result<RowTable::Presence> renew(std::span<const std::string> keys, Deadline deadline);
    Result<void> commit();

private:
    RowFile(Sqlite database, std::optional<Duration> ttl) : m_database(std::move(database)), m_ttl(ttl) {}

    /// For each key, whether `sql` gives a row. Its parameters are the key and the time.
    Result<RowTable::Presence> findEach(const std::string& sql, std::span<const std::string> keys);
    Result<bool> trySwap(const RowTable::Swap& swap, std::int64_t now);
    Result<void> store(std::string_view key, std::optional<std::string_view> value);
    Result<void> write(Deadline deadline, const std::function<Result<void>()>& work);

    Sqlite m_database;
    std::optional<Duration> m_ttl;
    Result<void> m_writes;
};

} // namespace penstock
