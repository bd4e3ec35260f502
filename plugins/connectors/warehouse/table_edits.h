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
    /// Writes the tables aside, as changes that fail if another process has changed one since it was loaded.
    /// Fails for a table that would not behave the same once saved.
    Result<std::vector<TableFolders::Change>> writeDrafts();
    /// Writes the drafts and swaps them in.
    Result<void> save();

private:
    struct Table {
        TableName name;
        std::string comment;
    };

    Result<std::vector<Table>> tablesInDatabase();
    Result<void> checkDefinition(const TableName& table);
    const TableListing* originOf(const Table& table) const;

    Catalog& m_catalog;
    DuckDatabase& m_database;
    std::map<TableName, TableListing> m_loaded; ///< By canonical name.
    bool m_onlyAddsRows = false;
};

} // namespace penstock
