#include "core/data/dialect.h"
#include "core/model/text.h"
#include "plugins/connectors/warehouse/sources/folder_values.h"
#include "plugins/connectors/warehouse/sources/hive/int96_files.h"
#include "plugins/connectors/warehouse/sources/values/plain_function.h"

#include <map>

namespace penstock {
namespace {

std::string labelOf(const DuckColumn& column, const FoundSource& source) {
    return fmt::format("{}: column {}", source.name, excerpt(column.name));
}

// Fails on a value that does not come back from `type` as it was.
std::string reversibleCast(const DuckColumn& column, const std::string& type, const FoundSource& source) {
    const Dialect& sql = standardDialect();
    return fmt::format("CASE WHEN TRY_CAST(TRY_CAST({0} AS {2}) AS {1}) IS DISTINCT FROM {0} "
                       R"(THEN error({3} || ': "' || {0}::VARCHAR || '" does not fit {2}') )"
                       "ELSE TRY_CAST({0} AS {2}) END",
                       sql.quoteName(column.name), column.type, type,
                       sql.quoteString(labelOf(column, source)));
}

Result<std::string> nestedCast(const DuckColumn& column, const HiveType& declared, const FoundSource& source,
                               DuckDatabase& database) {
    const std::string type = declared.sqlName();
    const auto spelt = TRY(database.describe(fmt::format("SELECT CAST(NULL AS {})", type)));
    return spelt.front().type == column.type ? standardDialect().quoteName(column.name)
                                             : reversibleCast(column, type, source);
}

// The check is part of the query, so that only the rows and columns that it reads are checked.
Result<std::string> losslessCast(const DuckColumn& column, const DeclaredValue& declared,
                                 const FoundSource& source, DuckDatabase& database) {
    const Dialect& sql = standardDialect();
    const std::string name = sql.quoteName(column.name);
    const std::string type = declared.type.name();
    // Impala and old Hive versions do not mark their strings as text.
    const std::string text = column.type == "BLOB" ? fmt::format("decode({})", name) : name;
    if (declared.type.kind == ColumnType::Kind::String) {
        return fmt::format("CAST({} AS VARCHAR)", text);
    }
    if (column.type == "VARCHAR" || column.type == "BLOB") {
        return checkedCast(database, text, declared.type, declared.notation, labelOf(column, source));
    }
    if (ColumnType::parse(column.type) == declared.type || declared.type.kind == ColumnType::Kind::Json) {
        return fmt::format("CAST({} AS {})", name, type);
    }
    return reversibleCast(column, type, source);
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

Result<MergedFiles> merge(std::vector<StoredFile> files, const FoundSource& source,
                          const SourcePlaces& places, DuckDatabase& database) {
    const SourceSettings& settings = source.settings;
    MergedFiles::Options options{source.placeColumns(), "declare its type in `columns`"};
    options.likelyRows = source.likelyRows;
    options.settledType = [&](std::string_view name) {
        const auto found = settings.declaredTypes.find(toLower(name));
        return found != settings.declaredTypes.end() ? std::optional(found->second.sqlName()) : std::nullopt;
    };
    options.settle = [&](const DuckColumn& column) {
        const HiveType* nested = settings.declaredNested(column.name);
        return nested != nullptr
                   ? nestedCast(column, *nested, source, database)
                   : losslessCast(column, settings.declared(column.name).value(), source, database);
    };
    return MergedFiles::of(std::move(files), std::move(options), places.linkFolder / "files", database);
}

} // namespace

Result<LinkedFiles> scanStored(std::vector<StoredFile> files, const FoundSource& source,
                               const SourcePlaces& places, DuckDatabase& database) {
    const MergedFiles merged = TRY(merge(std::move(files), source, places, database));
    std::vector<std::string> names = merged.columnNames();
    std::erase(names, fileNumberName);
    TRY(source.settings.requireDeclared(names, source.name));
    TRY(checkOwnColumns(merged.files(), source, places, database));
    return merged.link(ParquetScan::Link::Symbolic, {}, places.linkFolder / "scan", database);
}

Result<LinkedFiles> scanParquet(const FoundSource& source, const SourcePlaces& places, DuckDatabase& database,
                                const std::stop_token& stop) {
    std::vector<StoredFile> files;
    for (const SourceFile& file : source.files) {
        files.push_back({file.storedIn(file.path)});
    }
    TRY(MergedFiles::describe(files, places.linkFolder / "files", database));
    TRY(replaceInexactInt96(files, source, places, database, stop));
    return scanStored(std::move(files), source, places, database);
}

} // namespace penstock
