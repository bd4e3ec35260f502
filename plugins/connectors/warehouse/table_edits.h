#pragma once

#include "plugins/connectors/warehouse/catalog.h"

namespace penstock {

/// Lets a script CREATE, INSERT, UPDATE, DELETE, ALTER and DROP warehouse tables: its targets are loaded as
/// real tables before it runs, and each is swapped back whole afterwards. Without `save`, the warehouse is
/// unchanged.
class TableEdits {
public:
    TableEdits(Catalog& catalog, DuckDatabase& database) : m_catalog(catalog), m_database(database) {}
    TableEdits(TableEdits&&) = delete;
    ~TableEdits();

    /// The script's tables must be attached.
    Result<void> load(const Script& script);
    /// Fails for a table that another process changed since it was loaded.
    Result<void> save();

private:
    Result<std::vector<TableName>> tablesInDatabase();
    Result<Path> writeDraft(const TableName& table, const TableListing& before);

    Catalog& m_catalog;
    DuckDatabase& m_database;
    std::map<TableName, TableListing> m_loaded; ///< By canonical name.
};

} // namespace penstock
