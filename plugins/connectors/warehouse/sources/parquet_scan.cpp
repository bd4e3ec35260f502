#include "core/data/dialect.h"
#include "core/model/text.h"
#include "plugins/connectors/warehouse/sources/folder_values.h"
#include "plugins/connectors/warehouse/sources/values/plain_function.h"
#include "plugins/connectors/warehouse/tables/merged_files.h"

#include <map>

namespace penstock {
namespace {

std::string changesInCast(std::string_view value, std::string_view from, std::string_view to) {
    return fmt::format("TRY_CAST(TRY_CAST({0} AS {2}) AS {1}) IS DISTINCT FROM {0}", value, from, to);
}

// The check is part of the query, so that only the rows and columns that it reads are checked.
Result<std::string> losslessCast(const DuckColumn& column, const DeclaredValue& declared,
                                 const FoundSource& source, DuckDatabase& database) {
    const Dialect& sql = standardDialect();
    const std::string name = sql.quoteName(column.name);
    const std::string type = declared.type.name();
    const std::string label = fmt::format("{}: column {}", source.name, excerpt(column.name));
    // Impala and old Hive versions do not mark their strings as text.
    const std::string text = column.type == "BLOB" ? fmt::format("decode({})", name) : name;
    if (declared.type.kind == ColumnType::Kind::String) {
        return fmt::format("CAST({} AS VARCHAR)", text);
    }
    if (column.type == "VARCHAR" || column.type == "BLOB") {
        return checkedCast(database, text, declared.type, declared.notation, label);
    }
    if (equalsIgnoringCase(column.type, type) || declared.type.kind == ColumnType::Kind::Json) {
        return fmt::format("CAST({} AS {})", name, type);
    }
    return fmt::format(R"(CASE WHEN {0} THEN error({1} || ': "' || {2}::VARCHAR || '" does not fit {3}') )"
                       "ELSE TRY_CAST({2} AS {3}) END",
                       changesInCast(name, column.type, type), sql.quoteString(label), name, type);
}

Result<void> checkOwnColumns(std::span<const StoredFile> files, const FoundSource& source,
                             const SourcePlaces& places, DuckDatabase& database) {
    for (std::size_t i = 0; i < source.partitionColumns.size(); ++i) {
        const std::string& name = source.partitionColumns[i].name;
        std::map<std::string, std::vector<PartitionFile>> byType;
        for (const StoredFile& stored : files) {
            for (const StoredColumn& column : stored.columns) {
                if (equalsIgnoringCase(column.name, name)) {
                    byType[column.type].push_back(stored.file);
                }
            }
        }
        const auto declared = source.settings.declared(name);
        for (const auto& [type, holders] : byType) {
            const std::string value = declared ? TRY(losslessCast({name, type}, *declared, source, database))
                                               : standardDialect().quoteName(name);
            TRY(requireFolderValues({i, value, holders}, source, places, database));
        }
    }
    return {};
}

} // namespace

Result<LinkedFiles> scanParquet(const FoundSource& source, const SourcePlaces& places,
                                DuckDatabase& database) {
    std::vector<StoredFile> files;
    for (const SourceFile& file : source.files) {
        files.push_back({{file.path, file.partition, file.name}});
    }
    MergedFiles::Options options{source.partitionColumns, "declare its type in `columns`"};
    options.settledType = [&](std::string_view name) {
        const auto declared = source.settings.declared(name);
        return declared ? std::optional(declared->type.name()) : std::nullopt;
    };
    options.settle = [&](const DuckColumn& column) {
        return losslessCast(column, source.settings.declared(column.name).value(), source, database);
    };
    const MergedFiles merged =
        TRY(MergedFiles::of(std::move(files), std::move(options), places.linkFolder / "files", database));
    TRY(source.settings.requireDeclared(merged.columnNames(), source.name));
    TRY(checkOwnColumns(merged.files(), source, places, database));
    return merged.link(ParquetScan::Link::Symbolic, {}, places.linkFolder / "scan", database);
}

} // namespace penstock
