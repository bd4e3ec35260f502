#pragma once

#include "core/io/file_lock.h"
#include "plugins/connectors/hive/hive_session.h"

namespace penstock {

/// A table on the server that holds a query's rows for as long as the object lives. A locked file in the
/// project's state stands for it, so that if its process is killed the next one to make such a table drops
/// it.
class ScratchTable {
public:
    /// In the database that the connection's `staging` names, or else in `database`. `session` must outlive
    /// it.
    static Result<std::unique_ptr<ScratchTable>> create(HiveSession& session, const std::string& database,
                                                        const std::string& select);
    ScratchTable(HiveSession& session, TableName name, FileLock claim)
        : m_session(session), m_name(std::move(name)), m_claim(std::move(claim)) {}
    ScratchTable(ScratchTable&&) = delete;
    ~ScratchTable();

    const TableName& name() const { return m_name; }
    std::string quoted() const { return m_session.dialect().quoteTable(m_name); }

    /// Makes a change during which the table may hold the only copy of its rows. If that fails, or the
    /// process is killed meanwhile, the table is left for the user to drop.
    Result<void> keepThrough(const std::function<Result<void>()>& change);

private:
    HiveSession& m_session;
    TableName m_name;
    FileLock m_claim;
    bool m_isKept = false;
};

/// For what this host keeps about a connection's tables. It may not exist yet.
Path hiveStateFolder(const HiveSession& session, std::string_view name);

} // namespace penstock
