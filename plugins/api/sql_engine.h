#pragma once

#include "core/data/batch.h"
#include "core/data/dialect.h"
#include "core/model/run.h"

#include <map>
#include <memory>

namespace penstock {

struct PartitionValue {
    std::string column;
    SqlValue value;
};

struct TypedColumn {
    std::string name;
    std::string type;                       ///< As the engine spells it.
    std::optional<ColumnType::Kind> kind{}; ///< Nothing for a type of no such kind, like a list.
    /// Whether its values can be told apart exactly only once they are cast to a string.
    bool isCollated = false;
    std::string alias{}; ///< The type's ColumnType::name, where the engine calls it something else.
};

/// Counts that an engine knows without reading rows.
struct StoredCounts {
    std::int64_t rows = 0;
    /// How many are not NULL, for the columns where that is known.
    std::map<std::string, std::int64_t> values{};
};

/// New contents for a table, or for one partition of it.
struct TableWrite {
    TableName table;
    std::vector<PartitionValue> partition;
    std::string sql; ///< Statements, of which the last gives the rows.
    RunContext run;
};

/// New rows that no reader sees yet. Destroying it without a commit leaves the table as it was.
/// It must not outlive its engine.
class StagedTable {
public:
    virtual ~StagedTable() = default;

    /// What to write after FROM to read the new rows, partition columns included.
    virtual std::string relation() const = 0;
    /// What to write after FROM, in any session, to compute such rows again.
    virtual std::string recipe() const = 0;
    virtual std::int64_t rowCount() const = 0;
    /// From now on this session reads the table, by its name, as it will be after the commit.
    virtual Result<void> showInSession() = 0;
    /// Swaps the rows in, all at once and durably. Fails as `Superseded` if a later run wrote what they
    /// replace.
    virtual Result<TableVersion> commit() = 0;
};

/// One session with something that runs SQL, in the time zone of its ConnectionContext. For one thread at a
/// time. Work fails as `Cancelled` once the context's stop token is set.
class SqlEngine {
public:
    virtual ~SqlEngine() = default;

    virtual const Dialect& dialect() const = 0;
    /// Whether the argument of an aggregate may hold a subquery.
    virtual bool takesSubqueriesInAggregates() const { return true; }

    /// Runs statements, and streams the rows of the last. Destroy the reader before the next call on the
    /// engine.
    virtual Result<std::unique_ptr<BatchReader>> query(const std::string& sql) = 0;
    /// What to write after FROM to read a query's rows, the same ones each time.
    virtual Result<std::string> freeze(const std::string& sql) = 0;
    /// Computes new rows without showing them. Fails as `Superseded`, before any work, if `commit` would.
    virtual Result<std::unique_ptr<StagedTable>> stage(const TableWrite& write) = 0;

    /// Removes the partitions of a table whose first partition column holds an earlier date.
    virtual Result<void> dropPartitionsBefore(const TableName& /*table*/, Date /*date*/) {
        return invalid("this engine cannot drop partitions");
    }

    /// The version of each table that the session has read; it goes on reading those, whatever is written
    /// since. Fails if one could not be held still and has changed. An engine without versions gives none.
    virtual Result<std::vector<TableVersion>> versionsRead() = 0;

    /// The exact counts of a relation's rows that meet `where` (which may be empty), if they are at hand.
    virtual Result<std::optional<StoredCounts>> storedCounts(const std::string& /*relation*/,
                                                             const std::string& /*where*/) {
        return std::nullopt;
    }

    /// The columns of what `relation` names after FROM.
    virtual Result<std::vector<TypedColumn>> typedColumns(const std::string& relation) = 0;
    /// After either of these, the session reads one version of the relation until it writes.
    virtual Result<std::vector<Column>> describe(const std::string& relation);
};

} // namespace penstock
