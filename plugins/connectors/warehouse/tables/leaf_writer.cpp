#include "plugins/connectors/warehouse/tables/leaf_writer.h"

#include "core/data/dialect.h"
#include "core/model/text.h"
#include "plugins/connectors/warehouse/duck/exact_types.h"

#include <algorithm>

namespace penstock {

Result<WrittenLeaf> writeLeaf(DuckDatabase& database, LeafRows rows, const Path& draft) {
    std::set<std::string> names;
    for (const auto& [name, type] : rows.columns) {
        if (!names.insert(toLower(name)).second) {
            return invalid("two columns are named {}; rename one with AS", excerpt(name));
        }
    }
    std::vector<std::string> partitionNames;
    std::ranges::transform(rows.partition, std::back_inserter(partitionNames), &PartitionPart::column);
    const std::string stored = exactColumns(rows.columns, Medium::Parquet, partitionNames);
    if (stored.empty()) {
        return invalid("a table needs a column besides its partition columns");
    }

    const Path folder = draft / partitionPath(rows.partition);
    const Path file = folder / (uniqueName() + ".parquet");
    const std::string quoted = standardDialect().quoteString(file.native());
    TRY(createFolders(folder));
    const auto copied =
        database.run(fmt::format("COPY (SELECT {} FROM (FROM {}) WHERE {}) TO {} (FORMAT parquet)", stored,
                                 rows.from, intervalGuard(rows.columns), quoted));
    if (!copied) {
        Error error = copied.error();
        error.message = replaceAll(error.message, '"' + file.native() + '"', "for the new rows");
        return Failure(std::move(error));
    }
    TRY(syncToDisk(file));

    const auto count =
        TRY(database.readAll(fmt::format("SELECT num_rows FROM parquet_file_metadata({})", quoted)));
    rows.note.rowCount = parseNumber(count.at(0).at(0).value_or("")).value_or(0);
    rows.note.file = file.filename();
    const std::string scan = fmt::format("read_parquet({}, hive_partitioning = false)", quoted);
    for (const auto& [name, type] : TRY(database.describe("FROM " + scan))) {
        rows.note.columns.push_back({name, type});
    }
    if (!rows.partition.empty()) {
        // So that merging it with other partitions needs only their notes.
        std::vector<StoredColumn*> all;
        std::ranges::transform(rows.note.columns, std::back_inserter(all), [](auto& c) { return &c; });
        TRY(measureColumns(database, scan, all));
    }
    TRY(rows.note.write(folder));
    return WrittenLeaf{{{file, rows.partition, "the new rows"}, rows.note.columns}, rows.note.rowCount};
}

} // namespace penstock
