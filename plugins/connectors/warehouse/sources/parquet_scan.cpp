#include "core/data/dialect.h"
#include "core/model/text.h"
#include "plugins/connectors/warehouse/sources/source_scan.h"
#include "plugins/connectors/warehouse/sources/values/plain_function.h"

#include <algorithm>
#include <map>

namespace penstock {
namespace {

using FileGroup = std::vector<std::size_t>;

std::string changesInCast(std::string_view value, std::string_view from, std::string_view to) {
    return fmt::format("TRY_CAST(TRY_CAST({0} AS {2}) AS {1}) IS DISTINCT FROM {0}", value, from, to);
}

// DuckDB would take a wildcard in a file's own path for a pattern, so it is given links, named by position.
class ParquetFiles {
public:
    ParquetFiles(const FoundSource& source, Path folder, DuckDatabase& database)
        : m_source(source), m_folder(std::move(folder)), m_database(database) {}

    /// The files, in groups that have the same columns. Fails for a file that is not Parquet.
    Result<std::vector<FileGroup>> linkAndGroup() {
        TRY(createFolders(m_folder));
        FileGroup all;
        for (const SourceFile& file : m_source.files) {
            std::error_code error;
            std::filesystem::create_symlink(file.path, linkOf(all.size()), error);
            if (error) {
                return fileFailure("make a link to", file.name, error.value());
            }
            all.push_back(all.size());
        }
        std::vector<std::string> schemas(all.size());
        for (const TextRow& row : TRY(read(fmt::format(
                 "SELECT file_name, string_agg((name, type, type_length, repetition_type, num_children, "
                 "converted_type, scale, precision, logical_type)::VARCHAR) FROM parquet_schema({}) GROUP BY "
                 "1",
                 listOf(all))))) {
            schemas.at(indexOf(row[0].value())) = row[1].value_or("");
        }
        std::map<std::string_view, FileGroup> bySchema;
        for (const std::size_t index : all) {
            bySchema[schemas[index]].push_back(index);
        }
        std::vector<FileGroup> groups;
        for (auto& [schema, group] : bySchema) {
            groups.push_back(std::move(group));
        }
        return groups;
    }

    /// Where files disagree on a column's type, DuckDB casts to a common one, even from BIGINT to DOUBLE.
    Result<void> requireNoLoss(const FileGroup& group, std::span<const DuckColumn> common) {
        const std::string scan = fmt::format("read_parquet({}, hive_partitioning = false)", listOf(group));
        for (const DuckColumn& column : TRY(m_database.describe("FROM " + scan))) {
            const auto target = std::ranges::find_if(
                common, [&](const DuckColumn& other) { return equalsIgnoringCase(other.name, column.name); });
            if (target == common.end() || target->type == column.type) {
                continue;
            }
            const std::string name = standardDialect().quoteName(column.name);
            for (const TextRow& row :
                 TRY(read(fmt::format("SELECT file_index, {}::VARCHAR FROM {} WHERE {} LIMIT 1", name, scan,
                                      changesInCast(name, column.type, target->type))))) {
                return fail("{}: column {}: {} does not fit {}, the type that it shares with the other files",
                            m_source.files[group.at(parseNumber(row[0].value()).value())].name,
                            excerpt(column.name), excerpt(row[1].value_or("")), target->type);
            }
        }
        return {};
    }

private:
    Path linkOf(std::size_t index) const { return m_folder / fmt::format("{}.parquet", index); }
    static std::size_t indexOf(const Path& link) { return parseNumber(link.stem().native()).value(); }

    std::string listOf(const FileGroup& group) const {
        std::vector<std::string> links;
        for (const std::size_t index : group) {
            links.push_back(standardDialect().quoteString(linkOf(index).native()));
        }
        return "[" + join(links, ", ") + "]";
    }

    // An error names the user's file, not the link.
    Result<std::vector<TextRow>> read(const std::string& sql) {
        auto rows = m_database.readAll(sql);
        if (!rows) {
            std::string& message = rows.error().message;
            message.erase(std::min(message.find("\n\nLINE"), message.size()));
            for (std::size_t i = 0; i < m_source.files.size(); ++i) {
                message = replaceAll(message, linkOf(i).native(), m_source.files[i].name);
            }
        }
        return rows;
    }

    const FoundSource& m_source;
    Path m_folder;
    DuckDatabase& m_database;
};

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

Result<std::string> withDeclaredTypes(const std::string& scan, std::span<const DuckColumn> columns,
                                      const FoundSource& source, DuckDatabase& database) {
    std::vector<std::string> names;
    std::vector<std::string> items;
    for (const DuckColumn& column : columns) {
        const auto declared = source.settings.declared(column.name);
        const bool isPartition = names.size() + source.partitionColumns.size() >= columns.size();
        const std::string name = standardDialect().quoteName(column.name);
        items.push_back(declared && !isPartition
                            ? TRY(losslessCast(column, *declared, source, database)) + " AS " + name
                            : name);
        names.push_back(column.name);
    }
    TRY(source.settings.requireDeclared(names, source.name));
    return fmt::format("SELECT {} FROM ({})", join(items, ", "), scan);
}

} // namespace

Result<std::string> scanParquet(const FoundSource& source, const SourcePlaces& places,
                                DuckDatabase& database) {
    ParquetFiles links(source, places.linkFolder / "files", database);
    const std::vector<FileGroup> groups = TRY(links.linkAndGroup());
    const bool isUniform = groups.size() == 1;
    std::vector<PartitionFile> files;
    for (const SourceFile& file : source.files) {
        files.push_back({file.path, file.partition});
    }
    std::string scan =
        TRY(linkForScan({files, source.partitionColumns, isUniform, ParquetScan::Link::Symbolic},
                        places.linkFolder / "scan"));
    if (isUniform && source.settings.declaredNames.empty()) {
        return scan;
    }
    const std::vector<DuckColumn> columns = TRY(database.describe(scan));
    if (!isUniform) {
        for (const FileGroup& group : groups) {
            TRY(links.requireNoLoss(
                group, std::span(columns).first(columns.size() - source.partitionColumns.size())));
        }
    }
    return withDeclaredTypes(scan, columns, source, database);
}

} // namespace penstock
