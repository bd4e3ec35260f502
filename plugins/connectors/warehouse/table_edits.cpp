#include "plugins/connectors/warehouse/table_edits.h"

#include "core/model/log.h"
#include "plugins/connectors/warehouse/table_draft.h"

#include <algorithm>

namespace penstock {
namespace {

std::string quoted(const TableName& table) {
    return "memory." + standardDialect().quoteTable(table);
}

// The comment on a loaded table, which follows it through a RENAME.
std::string markOf(const TableName& name) {
    return "loaded from " + name.text();
}

} // namespace

TableEdits::~TableEdits() {
    // If these fail, the session is being cancelled.
    std::ignore = m_database.run("ROLLBACK");
    for (const Table& table : tablesInDatabase().value_or(std::vector<Table>())) {
        std::ignore = m_database.run("DROP TABLE " + quoted(table.name));
    }
    m_catalog.endEdits();
}

Result<void> TableEdits::load(const Script& script) {
    const Dialect& sql = standardDialect();
    m_onlyAddsRows = script.onlyAddsRows;
    for (const Script::Statement& statement : script.statements) {
        if (!statement.target) {
            continue;
        }
        const TableName name = canonicalName(*statement.target);
        TRY(m_catalog.requireWritable(*statement.target));
        const TableListing* listing = m_catalog.listingOf(name);
        if (listing == nullptr) {
            TRY(m_catalog.beginEdit(name));
            continue;
        }
        m_loaded[name] = *listing;
        const TableName loading{name.schema, uniqueName()};
        TRY(m_database.run(fmt::format("CREATE TABLE {} AS FROM {} {}", quoted(loading), quoted(name),
                                       script.discarded.contains(name) ? "LIMIT 0" : "")));
        TRY(m_catalog.beginEdit(name));
        TRY(m_database.run(
            fmt::format("ALTER TABLE {} RENAME TO {}", quoted(loading), sql.quoteName(name.name))));
        TRY(m_database.run(
            fmt::format("COMMENT ON TABLE {} IS {}", quoted(name), sql.quoteString(markOf(name)))));
    }
    return {};
}

Result<std::vector<TableFolders::Change>> TableEdits::writeDrafts() {
    if (m_database.run("ROLLBACK")) {
        return invalid("a transaction was begun and not committed, so nothing was saved");
    }
    // A renamed table appears before its old name goes.
    std::vector<TableFolders::Change> changes;
    std::map<TableName, std::string> versions;
    for (const auto& [name, listing] : m_loaded) {
        versions[name] = listing.version;
    }
    const TableListing nothing;
    for (const Table& table : TRY(tablesInDatabase())) {
        const TableName& name = table.name;
        TRY(TableName::parse(name.text()));
        TRY(m_catalog.requireStorable(name));
        TRY(checkDefinition(name));
        TRY(m_catalog.beginEdit(name));
        TableFolders& folders = m_catalog.foldersOf(name);
        const auto version = versions.extract(canonicalName(name));
        const Path draft = TRY(folders.newScratchPath());
        const TableListing* origin = originOf(table);
        TRY(writeDraft({quoted(name), origin != nullptr ? *origin : nothing, m_onlyAddsRows}, draft,
                       m_database)
                .within(name.text()));
        changes.push_back({&folders, {.table = name, .fromVersion = version ? version.mapped() : ""}, draft});
    }
    for (const auto& [dropped, version] : versions) {
        TableFolders& folders = m_catalog.foldersOf(dropped);
        Path emptyDraft = TRY(folders.newScratchPath());
        changes.push_back({&folders, {.table = dropped, .fromVersion = version}, std::move(emptyDraft)});
    }
    return changes;
}

Result<void> TableEdits::save() {
    const auto changes = TRY(writeDrafts());
    TRY(m_catalog.versions());
    TRY(TableFolders::replace(changes));
    return {};
}

Result<std::vector<TableEdits::Table>> TableEdits::tablesInDatabase() {
    std::vector<Table> tables;
    for (const TextRow& row : TRY(m_database.readAll("SELECT schema_name, table_name, comment FROM "
                                                     "duckdb_tables() WHERE database_name = 'memory'"))) {
        tables.push_back({{row[0].value_or(""), row[1].value_or("")}, row[2].value_or("")});
    }
    return tables;
}

Result<void> TableEdits::checkDefinition(const TableName& table) {
    const Dialect& sql = standardDialect();
    const std::string isOurs =
        fmt::format("database_name = 'memory' AND schema_name = {} AND table_name = {}",
                    sql.quoteString(table.schema), sql.quoteString(table.name));
    for (const TextRow& row : TRY(m_database.readAll(
             "SELECT column_name FROM duckdb_columns() WHERE column_default <> 'NULL' AND " + isOurs))) {
        return invalid(
            "column {0} of {1} has a DEFAULT or is generated, which the warehouse cannot keep, so a "
            "later INSERT would store NULL; leave that out, or end the script with: ALTER TABLE {1} "
            "ALTER COLUMN {0} DROP DEFAULT",
            sql.quoteName(row[0].value_or("")), table.text());
    }
    const auto constraints = TRY(m_database.readAll(
        fmt::format("SELECT constraint_type FROM duckdb_constraints() WHERE {0} UNION SELECT 'UNIQUE' FROM "
                    "duckdb_indexes() WHERE is_unique AND {0} ORDER BY 1",
                    isOurs)));
    for (const TextRow& row : constraints) {
        log::warning("{} is saved without its {} constraint, so later writes are not held to it; a `check` "
                     "can do that",
                     table.text(), row[0].value_or(""));
    }
    return {};
}

const TableListing* TableEdits::originOf(const Table& table) const {
    auto found = std::ranges::find(m_loaded, table.comment, [](auto& entry) { return markOf(entry.first); });
    found = found != m_loaded.end() ? found : m_loaded.find(canonicalName(table.name));
    return found != m_loaded.end() ? &found->second : nullptr;
}

} // namespace penstock
