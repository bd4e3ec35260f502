#include "plugins/connectors/warehouse/tables/footer_counts.h"

#include "core/model/text.h"

namespace penstock {
namespace {

// Any other word could be a column, or a function like random() that tells one row from the next.
bool namesOnlyPartitions(const std::string& where, const LinkedFiles& files) {
    constexpr std::array plainWords{"and",  "as",   "between",   "bigint", "cast", "date", "day",
                                    "days", "in",   "interval",  "is",     "like", "not",  "null",
                                    "or",   "time", "timestamp", "with",   "zone"};
    return std::ranges::all_of(lexSqlCode(where), [&](const SqlToken& token) {
        if (!token.isName()) {
            return !token.is("#") && !token.is("*");
        }
        if (findColumn(files.partitionColumns, token.unquoted()) != nullptr) {
            return true;
        }
        return token.kind == SqlToken::Kind::Word &&
               (isDigit(token.text.front()) || std::ranges::contains(plainWords, toLower(token.text)));
    });
}

// Gives nothing if the condition cannot be judged from the folders, so that the scan reports why.
std::optional<std::vector<std::string>> chosenLinks(const LinkedFiles& files, const std::string& where,
                                                    DuckDatabase& database) {
    const Dialect& sql = standardDialect();
    std::vector<std::string> links;
    std::vector<std::string> rows;
    for (const PartitionFile& file : files.links) {
        links.push_back(sql.quoteString(file.path.native()));
        std::vector<std::string> values{links.back()};
        for (const PartitionPart& part : file.partition) {
            values.push_back(part.value ? sql.quoteString(*part.value) : "NULL");
        }
        rows.push_back("(" + join(values, ", ") + ")");
    }
    if (where.empty()) {
        return links;
    }
    std::string columns = "#1 AS __link";
    for (int position = 1; const auto& [name, type] : files.partitionColumns) {
        columns += fmt::format(", CAST(#{} AS {}) AS {}", ++position, type, sql.quoteName(name));
    }
    const auto chosen = database.readAll(fmt::format(
        "SELECT __link FROM (SELECT {} FROM (VALUES {})) WHERE ({}\n)", columns, join(rows, ", "), where));
    if (!chosen) {
        return std::nullopt;
    }
    links.clear();
    for (const TextRow& row : *chosen) {
        links.push_back(sql.quoteString(row[0].value_or("")));
    }
    return links;
}

// A nested column's footer counts its leaves, under their names joined by commas.
bool isFlat(const DuckColumn& column) {
    return !column.type.ends_with(']') && column.name.find(", ") == std::string::npos &&
           std::ranges::none_of(std::array{"STRUCT", "MAP", "UNION", "VARIANT"},
                                [&](const char* kind) { return column.type.starts_with(kind); });
}

} // namespace

Result<std::optional<StoredCounts>> footerCounts(const LinkedFiles& files, const std::string& where,
                                                 DuckDatabase& database) {
    const auto links = files.links.empty() || !namesOnlyPartitions(where, files)
                           ? std::nullopt
                           : chosenLinks(files, where, database);
    if (!links) {
        return std::nullopt;
    }
    StoredCounts counts;
    if (links->empty()) {
        return counts;
    }
    // A row group that lacks a column has no values in it.
    const auto chunks = TRY(database.readAll(fmt::format(
        "SELECT path_in_schema, sum(row_group_num_rows) FILTER (column_id = 0), sum(num_values - "
        "stats_null_count), "
        "count(*) FILTER (num_values = row_group_num_rows AND stats_null_count BETWEEN 0 AND num_values) = "
        "count(*) "
        "AND count(DISTINCT (file_name, row_group_id)) = count(*) FROM parquet_metadata([{}]) GROUP BY 1",
        join(*links, ", "))));
    std::map<std::string, std::optional<std::int64_t>> byName;
    for (const TextRow& row : chunks) {
        counts.rows += parseNumber(row[1].value_or("0")).value_or(0);
        const auto [entry, isNew] = byName.try_emplace(toLower(row[0].value_or("")));
        entry->second = isNew && row[3] == "true" ? parseNumber(row[2].value_or("")) : std::nullopt;
    }
    for (const DuckColumn& column : files.storedColumns) {
        if (const auto values = byName[toLower(column.name)]; values && isFlat(column)) {
            counts.values[column.name] = *values;
        }
    }
    return counts;
}

} // namespace penstock
