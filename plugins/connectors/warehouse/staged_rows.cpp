#include "plugins/connectors/warehouse/staged_rows.h"

#include "plugins/connectors/warehouse/tables/leaf_writer.h"

namespace penstock {
namespace {

struct StagedRows final : StagedTable {
    std::string relation() const override { return "(" + select + ")"; }
    std::int64_t rowCount() const override { return rows; }

    Result<TableVersion> commit() override {
        std::string version = TRY(folders->replace(replacement, draft));
        return TableVersion{connection, canonicalName(replacement.table).text(), std::move(version)};
    }

    TableFolders* folders = nullptr;
    TableFolders::Replacement replacement;
    std::string connection;
    Path draft;
    std::string select;
    std::int64_t rows = 0;
};

// A WHERE that fails on a row of another partition, which storing would silently move to this one.
std::string partitionGuard(const Partition& partition, std::span<const DuckColumn> columns) {
    const Dialect& sql = standardDialect();
    std::string guard = "WHERE true";
    for (const auto& [name, value] : partition) {
        for (const DuckColumn& column : columns) {
            if (equalsIgnoringCase(column.name, name)) {
                const auto message = fmt::format(
                    "the rows are for partition {0}={1}, and one has {0} = ", name, value.value_or(""));
                guard += fmt::format(" AND CASE WHEN {0} = TRY_CAST({1} AS {2}) THEN true "
                                     "ELSE error({3} || coalesce({0}::VARCHAR, 'NULL')) END",
                                     sql.quoteName(column.name), sql.quoteString(value.value_or("")),
                                     column.type, sql.quoteString(message));
            }
        }
    }
    return guard;
}

} // namespace

Result<TableFolders::Replacement> planReplacement(const TableWrite& write, Catalog& catalog,
                                                  DuckDatabase& database) {
    TRY(catalog.requireWritable(write.table));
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

Result<std::unique_ptr<StagedTable>> stageRows(const std::string& select,
                                               TableFolders::Replacement replacement,
                                               const std::string& connection, Catalog& catalog,
                                               DuckDatabase& database) {
    auto staged = std::make_unique<StagedRows>();
    staged->folders = &catalog.foldersOf(replacement.table);
    staged->connection = connection;
    staged->draft = TRY(staged->folders->newScratchPath());

    LeafRows rows{{},
                  TRY(database.describe(select)),
                  replacement.partition,
                  {.partitionColumns = replacement.partitionColumns}};
    rows.from = fmt::format("({}\n) {}", select, partitionGuard(rows.partition, rows.columns));
    if (replacement.run) {
        rows.note.run = replacement.run->stamp();
    }
    const WrittenLeaf leaf = TRY(writeLeaf(database, std::move(rows), staged->draft));
    TRY(catalog.versions());

    staged->rows = leaf.rowCount;
    staged->select = TRY(linkForScan({{&leaf.file, 1}, replacement.partitionColumns, true},
                                     TRY(staged->folders->newScratchPath())));
    staged->replacement = std::move(replacement);
    return staged;
}

} // namespace penstock
