#include "plugins/connectors/warehouse/table_edits.h"

#include "plugins/connectors/warehouse/tables/leaf_writer.h"

namespace penstock {
namespace {

std::string quoted(const TableName& table) {
    return "memory." + standardDialect().quoteTable(table);
}

// A table stays partitioned for as long as it has the columns. They take the types that they have now.
std::vector<DuckColumn> survivingPartitionColumns(const TableListing& before,
                                                  std::span<const DuckColumn> columns) {
    std::vector<DuckColumn> kept;
    for (const DuckColumn& old : before.partitionColumns) {
        const auto found =
            std::ranges::find_if(columns, [&](auto& now) { return equalsIgnoringCase(now.name, old.name); });
        if (found == columns.end()) {
            return {};
        }
        kept.push_back(*found);
    }
    return kept;
}

} // namespace

TableEdits::~TableEdits() {
    // If these fail, the session is being cancelled.
    std::ignore = m_database.run("ROLLBACK");
    for (const TableName& table : tablesInDatabase().value_or(std::vector<TableName>())) {
        std::ignore = m_catalog.detach(table, "TABLE");
    }
}

Result<void> TableEdits::load(const Script& script) {
    for (const auto& [sql, target] : script.statements) {
        if (!target) {
            continue;
        }
        TRY(m_catalog.requireWritable(*target));
        const TableName name = canonicalName(*target);
        if (const TableListing* listing = m_catalog.listingOf(name)) {
            m_loaded[name] = *listing;
            const TableName loading{name.schema, uniqueName()};
            TRY(m_database.run(fmt::format("CREATE TABLE {} AS FROM {} {}", quoted(loading), quoted(name),
                                           script.discarded.contains(name) ? "LIMIT 0" : "")));
            TRY(m_catalog.detach(name, "VIEW"));
            TRY(m_database.run(fmt::format("ALTER TABLE {} RENAME TO {}", quoted(loading),
                                           standardDialect().quoteName(name.name))));
        }
    }
    return {};
}

Result<void> TableEdits::save() {
    if (m_database.run("ROLLBACK")) {
        return invalid("a transaction was begun and not committed, so nothing was saved");
    }
    struct Change {
        TableFolders::Replacement replacement;
        Path draft;
    };
    // Every table is written before any is swapped in, and a renamed one appears before its old name goes.
    std::vector<Change> changes;
    for (const TableName& table : TRY(tablesInDatabase())) {
        TRY(TableName::parse(table.text()));
        TRY(m_catalog.requireWritable(table));
        auto loaded = m_loaded.extract(canonicalName(table));
        const TableListing before = loaded ? std::move(loaded.mapped()) : TableListing();
        changes.push_back({{.table = table, .fromVersion = before.version},
                           TRY(writeDraft(table, before).within(table.text()))});
    }
    for (const auto& [dropped, before] : m_loaded) {
        changes.push_back({{.table = dropped, .fromVersion = before.version},
                           TRY(m_catalog.foldersOf(dropped).newScratchPath())});
    }
    TRY(m_catalog.versions());
    for (const auto& [replacement, draft] : changes) {
        TRY(m_catalog.foldersOf(replacement.table).replace(replacement, draft));
    }
    return {};
}

Result<std::vector<TableName>> TableEdits::tablesInDatabase() {
    std::vector<TableName> tables;
    for (const TextRow& row : TRY(m_database.readAll(
             "SELECT schema_name, table_name FROM duckdb_tables() WHERE database_name = 'memory'"))) {
        tables.push_back({row[0].value_or(""), row[1].value_or("")});
    }
    return tables;
}

Result<Path> TableEdits::writeDraft(const TableName& table, const TableListing& before) {
    const Dialect& sql = standardDialect();
    Path draft = TRY(m_catalog.foldersOf(table).newScratchPath());
    const auto columns = TRY(m_database.describe("FROM " + quoted(table)));
    auto partitionColumns = survivingPartitionColumns(before, columns);
    std::vector<TextRow> partitions;
    if (!partitionColumns.empty()) {
        std::vector<std::string> names;
        std::ranges::transform(partitionColumns, std::back_inserter(names),
                               [&](auto& c) { return sql.quoteName(c.name); });
        partitions = TRY(
            m_database.readAll(fmt::format("SELECT DISTINCT {} FROM {}", join(names, ", "), quoted(table))));
    }
    if (partitions.empty()) {
        partitionColumns.clear();
        partitions.emplace_back();
    }
    for (const TextRow& values : partitions) {
        LeafRows rows{quoted(table) + " WHERE true", columns, {}, {.partitionColumns = partitionColumns}};
        for (std::size_t i = 0; i < values.size(); ++i) {
            const auto& [name, type] = partitionColumns[i];
            const auto& value = values[i];
            rows.partition.push_back({name, value});
            rows.from +=
                " AND " + sql.quoteName(name) + (value ? " = " + sql.quoteString(*value) : " IS NULL");
        }
        if (const auto* leaf = before.find(rows.partition); leaf != nullptr && leaf->note) {
            rows.note.run = leaf->note->run;
        }
        TRY(writeLeaf(m_database, std::move(rows), draft));
    }
    return draft;
}

} // namespace penstock
