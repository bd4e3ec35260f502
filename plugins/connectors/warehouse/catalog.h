#pragma once

#include "plugins/api/connection.h"
#include "plugins/connectors/warehouse/script.h"
#include "plugins/connectors/warehouse/sources/source.h"
#include "plugins/connectors/warehouse/tables/table_folders.h"

namespace penstock {

/// Shows a session's database the project's tables and sources, as views, when its SQL first names them. From
/// then on the session reads that version of each.
class Catalog {
public:
    /// All three must outlive it.
    Catalog(const ConnectionContext& context, DuckDatabase& database, const ScratchFolder& scratch);

    /// A table that cannot be opened fails only the statement that turns out to need it; see `explain`.
    Result<void> attach(const Script& script);
    /// Where `error` says that a table is missing, the real cause or a near name. Any other error is
    /// unchanged.
    Error explain(Error error, const Script& script) const;
    /// The name's schema, for a table about to be created.
    Result<void> createSchema(const TableName& table);
    /// Hands a name over to a script's edits: its view is dropped, and `attach` leaves it alone.
    Result<void> beginEdit(const TableName& table);
    /// From now on, the next mention of each such table opens it afresh.
    void endEdits() { m_edited.clear(); }
    bool isEditing() const { return !m_edited.empty(); }

    /// Fails for a source, which is read-only, and for a table that could not be opened.
    Result<void> requireWritable(const TableName& table) const;
    /// Also fails for a name under which a saved table could not be read back.
    Result<void> requireStorable(const TableName& table) const;
    /// Fails if a statement is about to change the view that stands for a table or source.
    Result<void> requireNoStandIn(const Script::Statement& statement, const Script& script);
    /// From now on a table's name stands for the rows of `added`, and its present ones that meet `kept`, if
    /// given.
    Result<void> overlay(const TableName& table, const std::string& added, const std::string& kept);

    /// The files behind what follows FROM, if it is an attached table's quoted name or was noted; otherwise
    /// null.
    const LinkedFiles* filesOf(std::string_view relation) const;
    void noteFiles(std::string_view relation, LinkedFiles files);
    /// Of a table that is attached; otherwise null.
    const TableListing* listingOf(const TableName& table) const;
    TableFolders& foldersOf(const TableName& table);
    Result<std::vector<TableVersion>> versions() const;

private:
    Result<std::vector<TableName>> allTables() const;
    Result<void> attachOne(const TableName& table);
    /// Gives an open source the columns and converts the files that a script needs of it.
    Result<void> prepareSource(const TableName& name, const OpenSource& source, const Script& script);
    Result<void> createView(const TableName& table, const std::string& select, bool replaces = false);
    bool isAttached(const TableName& name) const;
    /// The attached table or source that a name means under the session's search path.
    Result<std::optional<TableName>> standInFor(const TableName& table, const Script& script);

    const ConnectionContext& m_context;
    DuckDatabase& m_database;
    const ScratchFolder& m_scratch;
    TableFolders m_shared;
    TableFolders m_ofRun; ///< Schema `tmp`.
    // By canonical name.
    std::map<TableName, const Source*> m_sources;
    std::map<TableName, OpenSource> m_openSources;
    std::map<TableName, TableListing> m_openTables;
    std::map<TableName, Error> m_failures;
    std::set<TableName> m_edited;
    std::set<TableName> m_overlaid;
    std::set<TableName> m_showingFile;          ///< Sources whose views have the column `_file` for now.
    std::map<std::string, LinkedFiles> m_files; ///< By relation, in lower case.
};

} // namespace penstock
