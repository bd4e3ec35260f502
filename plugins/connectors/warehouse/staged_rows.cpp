#include "plugins/connectors/warehouse/staged_rows.h"

#include "plugins/connectors/warehouse/tables/leaf_writer.h"

#include <algorithm>

namespace penstock {
namespace {

struct StagedRows final : StagedTable {
    std::string relation() const override { return "(" + select + ")"; }
    std::string recipe() const override { return "(" + computation + ")"; }
    std::int64_t rowCount() const override { return rows; }

    Result<void> showInSession() override {
        const TableFolders::Replacement& replacement = change.replacement;
        std::vector<std::string> differences;
        for (std::size_t i = 0; i < replacement.partition.size(); ++i) {
            const std::string value =
                standardDialect().quoteString(replacement.partition[i].value.value_or(""));
            differences.push_back("NOT " + holdsPartitionValue(replacement.partitionColumns[i], value));
        }
        return catalog->overlay(replacement.table, select, join(differences, " OR "));
    }

    Result<TableVersion> commit() override {
        const TableName table = canonicalName(change.replacement.table);
        const auto edit =
            std::ranges::find(changes, table, [](auto& c) { return canonicalName(c.replacement.table); });
        if (edit == changes.end()) {
            changes.push_back(change);
        } else {
            TRY(TableFolders::replaceInDraft(change, edit->draft));
            std::rotate(edit, edit + 1, changes.end());
        }
        std::string version = TRY(TableFolders::replace(changes));
        edits.reset();
        return TableVersion{connection, table.text(), std::move(version)};
    }

    TableFolders::Change change{};
    std::unique_ptr<TableEdits> edits;         ///< Kept so that checks see the tables as they will be.
    std::vector<TableFolders::Change> changes; ///< Those of `edits`.
    Catalog* catalog = nullptr;
    std::string connection;
    std::string select;
    std::string computation;
    std::int64_t rows = 0;
};

std::string withPartitionColumns(const std::string& select, std::span<const DuckColumn> columns,
                                 const TableFolders::Replacement& replacement) {
    const Dialect& sql = standardDialect();
    std::string added;
    for (std::size_t i = 0; i < replacement.partition.size(); ++i) {
        if (const auto& [name, type] = replacement.partitionColumns[i];
            findColumn(columns, name) == nullptr) {
            added += fmt::format(", CAST({} AS {}) AS {}",
                                 sql.quoteString(replacement.partition[i].value.value_or("")), type,
                                 sql.quoteName(name));
        }
    }
    return added.empty() ? select : fmt::format("SELECT *{} FROM ({})", added, select);
}

// A WHERE that fails on a row of another partition, which storing would silently move to this one.
std::string partitionGuard(const Partition& partition, std::span<const DuckColumn> columns) {
    const Dialect& sql = standardDialect();
    std::string guard = "WHERE true";
    for (const auto& [name, value] : partition) {
        if (const DuckColumn* column = findColumn(columns, name)) {
            const auto message = fmt::format("the rows are for partition {0}={1}, and one has {0} = ", name,
                                             value.value_or(""));
            guard +=
                fmt::format(" AND CASE WHEN {} THEN true ELSE error({} || coalesce({}::VARCHAR, 'NULL')) END",
                            holdsPartitionValue(*column, sql.quoteString(value.value_or(""))),
                            sql.quoteString(message), sql.quoteName(column->name));
        }
    }
    return guard;
}

} // namespace

Result<TableFolders::Replacement> planReplacement(const TableWrite& write, Catalog& catalog,
                                                  DuckDatabase& database) {
    TRY(catalog.requireStorable(write.table));
    const TableName table{write.table.schema.empty() ? "main" : write.table.schema, write.table.name};
    TableFolders::Replacement replacement{.table = table, .run = write.run};
    for (const auto& [column, value] : write.partition) {
        // One value has one text, and so one folder, however it was spelt.
        const auto typed =
            TRY(database.readAll(fmt::format("SELECT {0}, typeof({0})", standardDialect().literal(value))));
        replacement.partition.push_back({column, typed.at(0).at(0)});
        replacement.partitionColumns.push_back({column, typed.at(0).at(1).value_or("")});
    }
    TRY(catalog.foldersOf(table).checkReplace(replacement));
    return replacement;
}

Result<std::unique_ptr<StagedTable>>
stageRows(const std::string& select, TableFolders::Replacement replacement, std::unique_ptr<TableEdits> edits,
          const std::string& connection, Catalog& catalog, DuckDatabase& database) {
    auto staged = std::make_unique<StagedRows>();
    TableFolders& folders = catalog.foldersOf(replacement.table);
    const Path draft = TRY(folders.newScratchPath());
    staged->connection = connection;
    if (const TableListing* read = catalog.listingOf(replacement.table)) {
        replacement.fromVersion = read->versionOf(replacement.partition);
    }

    auto columns = TRY(database.describe(select));
    staged->catalog = &catalog;
    staged->computation = withPartitionColumns(select, columns, replacement);
    LeafRows rows{
        {}, std::move(columns), replacement.partition, {.partitionColumns = replacement.partitionColumns}};
    rows.from = fmt::format("({}\n) {}", select, partitionGuard(rows.partition, rows.columns));
    if (replacement.run) {
        rows.note.run = replacement.run->stamp();
    }
    if (!rows.partition.empty()) {
        rows.note.order = TRY(folders.orderOf(replacement.table));
    }
    const WrittenLeaf leaf = TRY(writeLeaf(database, std::move(rows), draft));
    if (edits) {
        staged->changes = TRY(edits->writeDrafts());
        staged->edits = std::move(edits);
    }
    TRY(catalog.versions());

    staged->rows = leaf.rowCount;
    LinkedFiles files = TRY(linkForScan({{&leaf.stored.file, 1}, replacement.partitionColumns, true},
                                        TRY(folders.newScratchPath()), database));
    staged->select = files.select;
    for (const StoredColumn& column : leaf.stored.columns) {
        files.storedColumns.push_back({column.name, column.type});
    }
    catalog.noteFiles(staged->relation(), std::move(files));
    replacement.file = leaf.stored;
    staged->change = {&folders, std::move(replacement), draft};
    return staged;
}

} // namespace penstock
