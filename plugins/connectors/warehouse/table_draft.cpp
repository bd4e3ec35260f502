#include "plugins/connectors/warehouse/table_draft.h"

#include "core/data/dialect.h"
#include "core/model/text.h"
#include "plugins/connectors/warehouse/tables/leaf_writer.h"

#include <algorithm>

namespace penstock {
namespace {

// A table stays partitioned for as long as it has the columns. They take the types that they have now.
LeafNote layoutOf(const TableListing& before, std::span<const DuckColumn> columns) {
    LeafNote note;
    for (const DuckColumn& old : before.layout()) {
        const DuckColumn* now = findColumn(columns, old.name);
        if (now == nullptr) {
            return {};
        }
        note.partitionColumns.push_back(*now);
    }
    if (!std::ranges::equal(columns.last(note.partitionColumns.size()), note.partitionColumns)) {
        std::ranges::transform(columns, std::back_inserter(note.order), &DuckColumn::name);
    }
    return note;
}

// False if it cannot be linked, as when another process has replaced it.
bool linkLeaf(const TableListing::Leaf& leaf, const Path& folder) {
    namespace fs = std::filesystem;
    std::error_code error;
    fs::create_directories(folder.parent_path(), error);
    fs::copy(leaf.folder, folder, fs::copy_options::recursive | fs::copy_options::create_hard_links, error);
    if (error) {
        discard(folder);
    }
    return !error;
}

class DraftWriter {
public:
    DraftWriter(const EditedTable& table, std::vector<DuckColumn> columns, Path draft, DuckDatabase& database)
        : m_table(table),
          m_columns(std::move(columns)),
          m_layout(layoutOf(table.before, m_columns)),
          m_draft(std::move(draft)),
          m_database(database) {}
    DraftWriter(DraftWriter&&) = delete;
    ~DraftWriter() { std::ignore = m_database.run("DROP TABLE IF EXISTS temp." + m_sorted); }

    Result<void> write() {
        if (m_layout.partitionColumns.empty()) {
            return writeRows(m_table.name, {});
        }
        std::vector<std::string> names;
        for (const DuckColumn& column : m_layout.partitionColumns) {
            names.push_back(standardDialect().quoteName(column.name));
        }
        const std::string key = join(names, ", ");
        const auto partitions = TRY(m_database.readAll(
            fmt::format("SELECT {0}, count(*) FROM {1} GROUP BY {0} ORDER BY {0}", key, m_table.name)));
        if (partitions.empty()) {
            return writeRows(m_table.name, {});
        }
        // In a copy sorted by partition number, DuckDB finds a partition's rows without reading the others.
        TRY(m_database.run(fmt::format(
            "CREATE TEMP TABLE {0} AS SELECT *, dense_rank() OVER (ORDER BY {1}) AS {0}_rank FROM (SELECT *, "
            "row_number() OVER () AS {0}_row FROM {2}) ORDER BY {0}_rank, {0}_row",
            m_sorted, key, m_table.name)));
        for (std::size_t rank = 1; rank <= partitions.size(); ++rank) {
            const TextRow& row = partitions[rank - 1];
            Partition partition;
            for (const DuckColumn& column : m_layout.partitionColumns) {
                partition.push_back({column.name, row[partition.size()]});
            }
            if (!keepUnchanged(partition, parseNumber(row.back().value()).value())) {
                TRY(writeRows(fmt::format("temp.{0} WHERE {0}_rank = {1}", m_sorted, rank), partition));
            }
        }
        return {};
    }

private:
    bool keepUnchanged(const Partition& partition, std::int64_t rowCount) const {
        const auto* leaf = m_table.hasOnlyGrown ? m_table.before.find(partition) : nullptr;
        return leaf != nullptr && leaf->isDescribed() && leaf->note->rowCount == rowCount &&
               linkLeaf(*leaf, m_draft / partitionPath(partition));
    }

    Result<void> writeRows(const std::string& from, const Partition& partition) {
        LeafRows rows{from, m_columns, partition, m_layout};
        if (const auto* leaf = m_table.before.find(partition); leaf != nullptr && leaf->note) {
            rows.note.run = leaf->note->run;
        }
        TRY(writeLeaf(m_database, std::move(rows), m_draft));
        return {};
    }

    const EditedTable& m_table;
    std::vector<DuckColumn> m_columns;
    LeafNote m_layout;
    Path m_draft;
    DuckDatabase& m_database;
    std::string m_sorted = "sorted_" + uniqueName();
};

} // namespace

Result<void> writeDraft(const EditedTable& table, const Path& draft, DuckDatabase& database) {
    TRY(DraftWriter(table, TRY(database.describe("FROM " + table.name)), draft, database).write());
    return writeAppendMarks(draft, table.before.appends);
}

} // namespace penstock
