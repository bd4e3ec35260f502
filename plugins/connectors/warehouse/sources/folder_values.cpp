#include "plugins/connectors/warehouse/sources/folder_values.h"

#include "core/model/text.h"

namespace penstock {

Result<void> requireFolderValues(const OwnColumn& own, const FoundSource& source, const SourcePlaces& places,
                                 DuckDatabase& database) {
    // Each row is given its folder's text and its file's number, under names that no file has.
    const std::string text = "text_" + uniqueName();
    const std::string number = "file_" + uniqueName();
    std::vector<PartitionFile> files;
    for (const PartitionFile& file : own.files) {
        const Partition tags{{text, file.partition[own.position].value},
                             {number, std::to_string(files.size())}};
        files.push_back({file.path, tags, file.name});
    }
    const LinkedFiles scan =
        TRY(linkForScan({files, {{text, "VARCHAR"}, {number, "BIGINT"}}, false, ParquetScan::Link::Symbolic},
                        places.linkFolder / uniqueName(), database));
    const std::string rows = fmt::format("SELECT {} AS own, {} AS folder, {} AS file FROM ({})", own.value,
                                         text, number, scan.select);
    const std::string holds = holdsPartitionValue(TRY(database.describe(rows)).front(), "folder");
    // A JSON object that lacks the key reads as NULL.
    const char* isStated = source.format == SourceFormat::Jsonl ? "own IS NOT NULL" : "true";
    for (const TextRow& row : TRY(database.readAll(
             fmt::format("SELECT own::VARCHAR, folder, file FROM ({}) WHERE {} AND NOT {} LIMIT 1", rows,
                         isStated, holds)))) {
        const auto shown = [](const auto& value) { return value ? excerpt(*value) : "NULL"; };
        return fail(
            "{}: column {} holds {}, but the file's folder says {}; rename the folder or the column, or "
            "spell the folder out in `path` so that it gives no column",
            files.at(parseNumber(row[2].value()).value()).name,
            excerpt(source.partitionColumns[own.position].name), shown(row[0]), shown(row[1]));
    }
    return {};
}

} // namespace penstock
