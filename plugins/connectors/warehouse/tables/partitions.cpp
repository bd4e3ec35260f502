#include "plugins/connectors/warehouse/tables/partitions.h"

#include "core/data/dialect.h"
#include "core/model/text.h"

#include <QByteArray>

#include <algorithm>
#include <fcntl.h>
#include <unistd.h>

namespace penstock {
namespace {

constexpr std::string_view nullFolder = "__HIVE_DEFAULT_PARTITION__";

std::string escaped(std::string_view text) {
    std::string result;
    for (const char c : text) {
        const bool isPlain = isWordByte(c) || c == '-' || c == '.';
        result += isPlain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<int>(c));
    }
    return result;
}

std::string unescaped(std::string_view text) {
    // Qt would also decode a % that no two hex digits follow, as in a folder named by hand.
    std::string guarded;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const auto digits = text.substr(i + 1, 2);
        const bool isEscape =
            digits.size() == 2 && digits.find_first_not_of("0123456789ABCDEFabcdef") == std::string::npos;
        guarded += text[i] == '%' && !isEscape ? "%25" : text.substr(i, 1);
    }
    return QByteArray::fromPercentEncoding(QByteArray::fromStdString(guarded)).toStdString();
}

std::string losslessType(std::span<const PartitionFile> files, std::size_t column) {
    const auto all = [&](auto fits) {
        return std::ranges::all_of(files, [&](const PartitionFile& file) {
            const auto& value = file.partition[column].value;
            return !value || fits(*value);
        });
    };
    if (all([](const std::string& text) { return std::to_string(parseNumber(text).value_or(0)) == text; })) {
        return "BIGINT";
    }
    return all([](const std::string& text) { return parseDate(text).has_value(); }) ? "DATE" : "VARCHAR";
}

// DuckDB reads the value `null` as NULL, and guesses at types. Under these names it sees only marked text.
Path scanFolder(const Partition& partition) {
    Path folder;
    for (std::size_t i = 0; i < partition.size(); ++i) {
        const auto& value = partition[i].value;
        folder /= fmt::format("__p{}={}", i, value ? "v" + escaped(*value) : "n");
    }
    return folder;
}

} // namespace

Path partitionPath(const Partition& partition) {
    Path path;
    for (const auto& [column, value] : partition) {
        std::string text = value ? escaped(*value) : std::string(nullFolder);
        if (value == nullFolder) {
            text.replace(0, 1, "%5F");
        }
        path /= escaped(column) + "=" + text;
    }
    return path;
}

Partition partitionOf(const Path& folder) {
    Partition partition;
    for (const Path& part : folder) {
        const std::string_view name = part.native();
        if (const auto equals = name.find('='); equals != std::string_view::npos && equals > 0) {
            const auto value = name.substr(equals + 1);
            partition.push_back({unescaped(name.substr(0, equals)),
                                 value == nullFolder ? std::nullopt : std::optional(unescaped(value))});
        }
    }
    return partition;
}

bool isHiddenName(const Path& path) {
    const std::string name = path.filename();
    return name.starts_with('.') || (name.starts_with('_') && name.find('=') == std::string::npos);
}

Result<std::vector<DuckColumn>> partitionColumnsOf(std::span<const PartitionFile> files) {
    std::vector<DuckColumn> columns;
    if (files.empty()) {
        return columns;
    }
    const PartitionFile& first = files.front();
    for (const PartitionFile& file : files) {
        if (!std::ranges::equal(file.partition, first.partition, equalsIgnoringCase, &PartitionPart::column,
                                &PartitionPart::column)) {
            return fail("{} and {} are not partitioned by the same columns", first.name, file.name);
        }
    }
    for (std::size_t i = 0; i < first.partition.size(); ++i) {
        columns.push_back({first.partition[i].column, losslessType(files, i)});
    }
    return columns;
}

std::string holdsPartitionValue(const DuckColumn& column, std::string_view text) {
    const std::string name = standardDialect().quoteName(column.name);
    const auto equalsAs = [&](std::string_view type) {
        return fmt::format("TRY_CAST({0} AS {2}) = TRY_CAST({1} AS {2})", name, text, type);
    };
    std::string equals = equalsAs(column.type);
    // A cast to these would round the text, or cut it.
    if (column.type == "DATE") {
        equals += " AND " + equalsAs("TIMESTAMP");
    } else if (column.type.ends_with("INT") || column.type.ends_with("INTEGER") ||
               column.type.starts_with("DECIMAL")) {
        equals += fmt::format(" AND TRY_CAST({}::VARCHAR AS DOUBLE) = TRY_CAST({} AS DOUBLE)", name, text);
    }
    return fmt::format("coalesce({0}::VARCHAR IS NOT DISTINCT FROM {1} OR ({2}), false)", name, text, equals);
}

Result<void> linkFile(const PartitionFile& file, const Path& link, ParquetScan::Link how,
                      DuckDatabase& database) {
    TRY(createFolders(link.parent_path()));
    // Where a hard link is not allowed, the file is another user's or on another disk, and so not one of
    // ours.
    const bool isLinked = how == ParquetScan::Link::Hard && ::linkat(AT_FDCWD, file.path.c_str(), AT_FDCWD,
                                                                     link.c_str(), AT_SYMLINK_FOLLOW) == 0;
    const bool maySymlink = how == ParquetScan::Link::Symbolic || errno == EPERM || errno == EXDEV;
    if (!isLinked && (!maySymlink || ::symlink(file.path.c_str(), link.c_str()) != 0)) {
        return fileFailure("make a link to", file.name);
    }
    database.nameLink(link, file.name);
    return {};
}

Result<LinkedFiles> linkForScan(const ParquetScan& scan, const Path& folder, DuckDatabase& database) {
    const Dialect& sql = standardDialect();
    LinkedFiles linked{.select = {}, .partitionColumns = scan.partitionColumns};
    std::vector<std::string> links;
    for (const PartitionFile& file : scan.files) {
        const Path link = folder / scanFolder(file.partition) / fmt::format("{}.parquet", links.size());
        TRY(linkFile(file, link, scan.link, database));
        links.push_back(sql.quoteString(link.native()));
        linked.links.push_back({link, file.partition, file.name});
    }
    const bool isPartitioned = !scan.partitionColumns.empty();
    std::string columns = "*";
    if (isPartitioned) {
        std::vector<std::string> hidden;
        std::string added;
        for (std::size_t i = 0; i < scan.partitionColumns.size(); ++i) {
            const auto& [name, type] = scan.partitionColumns[i];
            hidden.push_back(fmt::format("'__p{}', lower({})", i, sql.quoteString(name)));
            added += fmt::format(", CAST(CASE WHEN __p{0} <> 'n' THEN substr(__p{0}, 2) END AS {1}) AS {2}",
                                 i, type, sql.quoteName(name));
        }
        columns = fmt::format("COLUMNS(lambda c: lower(c) NOT IN ({})){}", join(hidden, ", "), added);
    }
    linked.select =
        fmt::format("SELECT {} FROM read_parquet([{}], hive_partitioning = {}, hive_types_autocast = false, "
                    "union_by_name = {}{})",
                    columns, join(links, ", "), isPartitioned, !scan.isUniform,
                    scan.likelyRows ? fmt::format(", explicit_cardinality = {}", *scan.likelyRows) : "");
    return linked;
}

} // namespace penstock
