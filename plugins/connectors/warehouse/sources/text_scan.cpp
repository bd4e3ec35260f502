#include "core/data/dialect.h"
#include "core/model/log.h"
#include "core/model/text.h"
#include "core/parsing/csv_tokenizer.h"
#include "plugins/connectors/warehouse/sources/cache/source_cache.h"
#include "plugins/connectors/warehouse/sources/cache/text_converter.h"
#include "plugins/connectors/warehouse/sources/folder_values.h"
#include "plugins/connectors/warehouse/sources/reading/text_block.h"
#include "plugins/connectors/warehouse/sources/values/plain_function.h"
#include "plugins/connectors/warehouse/sources/values/type_inference.h"

#include <algorithm>

namespace penstock {
namespace {

struct CachedText {
    Path folder; ///< Holds the parts.
    FileProfile profile;
    bool isFresh = false;
};

Result<CachedText> cachedText(const SourceFile& file, SourceCache& cache, TextConverter& converter) {
    constexpr const char* profileName = "profile.json";
    const auto [folder, isFresh] =
        TRY(cache.get(file, [&](const SourceFile& local, const Path& draft) -> Result<void> {
            return writeFile(draft / profileName, TRY(converter.convert(local, draft)).toText());
        }));
    auto text = readFile(folder / profileName);
    TRY(file.requireUnchanged());
    FileProfile profile = TRY(FileProfile::fromText(TRY(std::move(text))));
    return CachedText{folder, std::move(profile), isFresh};
}

// A source's converted files, with their columns matched by name.
struct TextTable {
    std::vector<ColumnProfile> columns;
    std::vector<PartitionFile> parts;
    /// For each column that folders also give, by name in lower case, the parts that store it.
    std::map<std::string, std::vector<PartitionFile>> holders;
    bool isUniform = true;
    bool hasSemicolons = false;
    bool hasFreshFile = false;

    Result<void> add(const SourceFile& file, CachedText cached) {
        std::map<std::string, std::size_t> ownPositions;
        for (std::size_t i = 0; i < cached.profile.columns.size(); ++i) {
            ColumnProfile& column = cached.profile.columns[i];
            column.placeSamplesIn(file.name);
            for (const PartitionPart& part : file.partition) {
                if (equalsIgnoringCase(part.column, column.name)) {
                    ownPositions[toLower(column.name)] = i;
                }
            }
            const auto [entry, isNew] = m_positions.try_emplace(toLower(column.name), columns.size());
            isUniform &= entry->second == i && (!isNew || parts.empty()) && !column.isStoredInMap;
            if (isNew) {
                columns.push_back(std::move(column));
            } else {
                columns[entry->second].append(column);
            }
        }
        if (columns.size() > mostTextColumns) {
            return fail("with {}, the files have more than the limit of {} columns", file.name,
                        grouped(mostTextColumns));
        }
        for (std::size_t i = 0; i < cached.profile.parts.size(); ++i) {
            parts.push_back(file.storedIn(cached.folder / partName(i)));
            for (const auto& [name, position] : ownPositions) {
                if (position < cached.profile.parts[i].columnCount) {
                    holders[name].push_back(parts.back());
                }
            }
            isUniform &= cached.profile.parts[i].columnCount == columns.size();
        }
        hasSemicolons |= cached.profile.hasSemicolons;
        hasFreshFile |= cached.isFresh;
        return {};
    }

private:
    std::unordered_map<std::string, std::size_t> m_positions;
};

bool isPartitionColumn(const FoundSource& source, std::string_view name) {
    return findColumn(source.partitionColumns, name) != nullptr;
}

Result<void> checkOwnColumns(const TextTable& table, const FoundSource& source, const SourcePlaces& places,
                             DuckDatabase& database) {
    for (const ColumnProfile& column : table.columns) {
        if (const auto found = table.holders.find(toLower(column.name)); found != table.holders.end()) {
            const std::size_t position =
                findColumn(source.partitionColumns, column.name) - source.partitionColumns.data();
            const std::string value = TRY(typedValue(column, source, false, database));
            TRY(requireFolderValues({position, value, found->second}, source, places, database));
        }
    }
    return {};
}

// Files with nothing in them do not even have a header, and only the settings can say what the columns are.
Result<std::vector<std::string>> columnsOfNothing(const FoundSource& source) {
    std::vector<std::string> items;
    for (const std::string& name : source.settings.declaredNames) {
        if (!isPartitionColumn(source, name)) {
            items.push_back(fmt::format("CAST(NULL AS {}) AS {}", source.settings.declared(name)->type.name(),
                                        standardDialect().quoteName(name)));
        }
    }
    if (items.empty()) {
        return unknownColumns(source.name);
    }
    return items;
}

Result<std::vector<std::string>> typedColumns(TextTable& table, const FoundSource& source,
                                              DuckDatabase& database) {
    const SourceSettings& settings = source.settings;
    // A delimiter at the end of every line makes a column with neither a name nor values.
    std::erase_if(table.columns, [&](const ColumnProfile& column) {
        return (column.isUnnamed && column.values == 0 && !settings.declared(column.name)) ||
               isPartitionColumn(source, column.name);
    });
    std::vector<std::string> names;
    for (const ColumnProfile& column : table.columns) {
        names.push_back(column.name);
    }
    for (const DuckColumn& column : source.partitionColumns) {
        names.push_back(column.name);
    }
    TRY(settings.requireDeclared(names, source.name));
    if (settings.notation.decimal == DecimalMark::Unstated) {
        TRY(checkDecimalMark(table.columns, table.hasSemicolons));
    }
    std::vector<std::string> items;
    for (const ColumnProfile& column : table.columns) {
        items.push_back(TRY(typedValue(column, source, table.hasFreshFile, database)) + " AS " +
                        standardDialect().quoteName(column.name));
    }
    return items;
}

} // namespace

Result<std::string> typedValue(const ColumnProfile& column, const FoundSource& source, bool isFresh,
                               DuckDatabase& database) {
    const auto declared = source.settings.declared(column.name);
    const ColumnType type = declared ? declared->type : inferType(column.shape);
    std::string text = storedValue(column);
    if (type.kind == ColumnType::Kind::String) {
        if (const auto note = isFresh && !declared ? whyText(column) : std::nullopt) {
            log::warning("{}", *note);
        }
        return text;
    }
    // The cast to a double is the one that can be trusted with an exponent.
    const bool isCastable = !column.shape.has(ValueShape::Irregular) &&
                            (type.kind == ColumnType::Kind::Double ||
                             !column.shape.has(ValueShape::Exponent | ValueShape::MaybeCode));
    if (isCastable || type.kind == ColumnType::Kind::Json) {
        return fmt::format("CAST({} AS {})", text, type.name());
    }
    Notation notation = source.settings.notation;
    notation.dates = TRY(dateOrderOf(column, notation.dates));
    return checkedCast(database, text, type, notation, column.name);
}

Result<std::string> scanText(const FoundSource& source, const SourcePlaces& places, DuckDatabase& database,
                             const std::stop_token& stop) {
    SourceCache cache(places.cacheFolder, source.settings.fingerprint, stop);
    TextConverter converter =
        TRY(TextConverter::open(source.format, source.settings, places.linkFolder, database, stop));
    TextTable table;
    for (const SourceFile& file : source.files) {
        TRY(table.add(file, TRY(cachedText(file, cache, converter))));
    }
    TRY(checkOwnColumns(table, source, places, database));
    std::vector<std::string> items =
        TRY(table.columns.empty() ? columnsOfNothing(source) : typedColumns(table, source, database));
    for (const DuckColumn& column : source.partitionColumns) {
        items.push_back(standardDialect().quoteName(column.name));
    }
    if (items.empty()) {
        return fail("{} has no columns", source.name);
    }
    items.emplace_back(fileNumberName);
    auto scan = linkForScan({table.parts, source.placeColumns(), table.isUniform}, places.linkFolder / "scan",
                            database);
    // Another process drops an entry once its file has changed.
    for (const SourceFile& file : source.files) {
        TRY(file.requireUnchanged());
    }
    return fmt::format("SELECT {} FROM ({})", join(items, ", "), TRY(std::move(scan)).select);
}

} // namespace penstock
