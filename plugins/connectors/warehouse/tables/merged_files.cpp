#include "plugins/connectors/warehouse/tables/merged_files.h"

#include "core/data/dialect.h"
#include "core/model/text.h"

#include <algorithm>
#include <map>
#include <set>

namespace penstock {
namespace {

// Each run of like files is a scan of its own, and takes time to plan.
constexpr std::size_t mostRuns = 64;

// DuckDB would take a wildcard in a file's own path for a pattern, so it is given a link.
Result<Path> linkTo(const PartitionFile& file, const Path& folder, DuckDatabase& database) {
    Path link = folder / (uniqueName() + ".parquet");
    TRY(linkFile(file, link, ParquetScan::Link::Symbolic, database));
    return link;
}

std::string scanOf(const Path& link) {
    return fmt::format("read_parquet({}, hive_partitioning = false)",
                       standardDialect().quoteString(link.native()));
}

// The ways in which files hold one column, each with the first file that does so.
struct Variants {
    std::vector<StoredColumn> columns;
    std::vector<std::string_view> files;

    std::string describe(std::size_t i) const { return fmt::format("{} in {}", columns[i].type, files[i]); }

    std::string describeClash() const {
        std::vector<std::string> all;
        for (std::size_t later = 0; later < columns.size(); ++later) {
            for (std::size_t earlier = 0; earlier < later; ++earlier) {
                if (!mergeTypes(std::array{columns[earlier], columns[later]})) {
                    return describe(earlier) + " and " + describe(later);
                }
            }
            all.push_back(describe(later));
        }
        return join(all, " and ");
    }
};

// One chain if it can be, since nested unions run on one thread. DuckDB limits a chain's length.
std::string unionOf(std::span<const std::string> selects) {
    constexpr std::size_t longestChain = 256;
    if (selects.size() <= longestChain) {
        return join(selects, " UNION ALL ");
    }
    const std::size_t half = selects.size() / 2;
    return fmt::format("FROM ({}) UNION ALL FROM ({})", unionOf(selects.first(half)),
                       unionOf(selects.subspan(half)));
}

} // namespace

Result<MergedFiles> MergedFiles::of(std::vector<StoredFile> files, Options options, const Path& folder,
                                    DuckDatabase& database) {
    MergedFiles merged;
    merged.m_files = std::move(files);
    merged.m_options = std::move(options);
    TRY(describe(merged.m_files, folder, database));
    TRY(merged.measureDisputed(folder, database));
    TRY(merged.mergeColumns());
    return merged;
}

Result<void> MergedFiles::describe(std::span<StoredFile> files, const Path& folder, DuckDatabase& database) {
    std::map<std::string, StoredFile*> byLink;
    std::vector<std::string> links;
    for (StoredFile& stored : files) {
        if (stored.columns.empty()) {
            const Path link = TRY(linkTo(stored.file, folder, database));
            byLink[link] = &stored;
            links.push_back(standardDialect().quoteString(link.native()));
        }
    }
    if (links.empty()) {
        return {};
    }
    std::map<std::string, std::vector<StoredColumn>> bySchema;
    for (const TextRow& row : TRY(database.readAll(fmt::format(
             "SELECT file_name, string_agg((name, type, type_length, repetition_type, num_children, "
             "converted_type, scale, precision, logical_type)::VARCHAR) FROM parquet_schema([{}]) GROUP BY 1",
             join(links, ", "))))) {
        std::vector<StoredColumn>& columns = bySchema[row[1].value_or("")];
        if (columns.empty()) {
            for (const auto& [name, type] : TRY(database.describe("FROM " + scanOf(row[0].value())))) {
                columns.push_back({name, type});
            }
        }
        byLink.at(row[0].value())->columns = columns;
    }
    return {};
}

Result<void> MergedFiles::measureDisputed(const Path& folder, DuckDatabase& database) {
    std::map<std::string, std::set<std::string_view>> types;
    for (const StoredFile& stored : m_files) {
        for (const StoredColumn& column : stored.columns) {
            types[toLower(column.name)].insert(column.type);
        }
    }
    for (StoredFile& stored : m_files) {
        std::vector<StoredColumn*> disputed;
        for (StoredColumn& column : stored.columns) {
            if (!column.range && types[toLower(column.name)].size() > 1 && !settledType(column.name) &&
                !isPartitionColumn(column.name)) {
                disputed.push_back(&column);
            }
        }
        if (!disputed.empty()) {
            TRY(measureColumns(database, scanOf(TRY(linkTo(stored.file, folder, database))), disputed));
        }
    }
    return {};
}

Result<void> MergedFiles::mergeColumns() {
    std::map<std::string, Variants> byName;
    for (const StoredFile& stored : m_files) {
        for (const StoredColumn& column : stored.columns) {
            Variants& variants = byName[toLower(column.name)];
            if (variants.columns.empty() && !isPartitionColumn(column.name)) {
                m_columns.push_back({column.name, {}});
            }
            if (!std::ranges::contains(variants.columns, column)) {
                variants.columns.push_back(column);
                variants.files.push_back(stored.file.name);
            }
        }
    }
    for (DuckColumn& column : m_columns) {
        const Variants& variants = byName[toLower(column.name)];
        auto type = settledType(column.name);
        type = type ? type : mergeTypes(variants.columns);
        if (!type) {
            return refuse("column {} is {}, and no one type holds their values unchanged; {}",
                          excerpt(column.name), variants.describeClash(), m_options.advice);
        }
        column.type = *type;
    }
    return {};
}

bool MergedFiles::isPartitionColumn(std::string_view name) const {
    return findColumn(m_options.partitionColumns, name) != nullptr;
}

std::optional<std::string> MergedFiles::settledType(std::string_view name) const {
    return m_options.settledType ? m_options.settledType(name) : std::nullopt;
}

std::vector<std::string> MergedFiles::columnNames() const {
    std::vector<std::string> names;
    std::ranges::transform(m_columns, std::back_inserter(names), &DuckColumn::name);
    std::ranges::transform(m_options.partitionColumns, std::back_inserter(names), &DuckColumn::name);
    return names;
}

Result<std::string> MergedFiles::selectList(const StoredFile& file) const {
    const Dialect& sql = standardDialect();
    std::map<std::string, const StoredColumn*> byName;
    for (const StoredColumn& column : file.columns) {
        byName[toLower(column.name)] = &column;
    }
    std::vector<std::string> items;
    for (const auto& [name, type] : m_columns) {
        const StoredColumn* column = byName[toLower(name)];
        const std::string value = column == nullptr   ? fmt::format("CAST(NULL AS {})", type)
                                  : settledType(name) ? TRY(m_options.settle({column->name, column->type}))
                                                      : widenedValue(*column, type);
        items.push_back(value + " AS " + sql.quoteName(name));
    }
    for (const DuckColumn& column : m_options.partitionColumns) {
        items.push_back(sql.quoteName(column.name));
    }
    return join(items, ", ");
}

Result<LinkedFiles> MergedFiles::link(ParquetScan::Link how, std::span<const std::string> order,
                                      const Path& folder, DuckDatabase& database) const {
    // Files of one shape are read in the same way.
    std::map<std::string, std::size_t> shapes;
    std::vector<std::string> lists;
    std::vector<std::pair<std::size_t, const PartitionFile*>> files;
    std::size_t runs = 0;
    for (const StoredFile& stored : m_files) {
        std::string shape;
        for (const auto& [name, type, range] : stored.columns) {
            const bool isDropped = range && range->isEmpty && !isPartitionColumn(name) &&
                                   findColumn(m_columns, name)->type != type;
            shape += fmt::format("{} {} {}\n", standardDialect().quoteName(name), type, isDropped);
        }
        const auto [entry, isNew] = shapes.try_emplace(std::move(shape), shapes.size());
        if (isNew) {
            lists.push_back(TRY(selectList(stored)));
        }
        runs += files.empty() || files.back().first != entry->second ? 1 : 0;
        files.emplace_back(entry->second, &stored.file);
    }
    if (runs > mostRuns) {
        std::ranges::sort(files);
    }
    LinkedFiles linked{.select = {}, .partitionColumns = m_options.partitionColumns};
    std::ranges::copy_if(m_columns, std::back_inserter(linked.storedColumns),
                         [&](const DuckColumn& column) { return !settledType(column.name); });
    std::vector<std::string> selects;
    std::vector<PartitionFile> run;
    for (std::size_t i = 0; i < files.size(); ++i) {
        run.push_back(*files[i].second);
        if (i + 1 == files.size() || files[i + 1].first != files[i].first) {
            LinkedFiles scan =
                TRY(linkForScan({run, m_options.partitionColumns, true, how, m_options.likelyRows},
                                folder / std::to_string(selects.size()), database));
            selects.push_back(fmt::format("SELECT {} FROM ({})", lists[files[i].first], scan.select));
            std::ranges::move(scan.links, std::back_inserter(linked.links));
            run.clear();
        }
    }
    std::vector<std::string> names = columnNames();
    auto unplaced = names.begin();
    for (const std::string& listed : order) {
        const auto found =
            std::find_if(unplaced, names.end(), [&](auto& name) { return equalsIgnoringCase(listed, name); });
        if (found != names.end()) {
            std::rotate(unplaced++, found, found + 1);
        }
    }
    for (std::string& name : names) {
        name = standardDialect().quoteName(name);
    }
    linked.select = fmt::format("SELECT {} FROM ({})", join(names, ", "), unionOf(selects));
    return linked;
}

} // namespace penstock
