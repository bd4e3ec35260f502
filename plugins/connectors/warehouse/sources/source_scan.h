#pragma once

#include "plugins/connectors/warehouse/sources/cache/file_profile.h"
#include "plugins/connectors/warehouse/sources/source.h"
#include "plugins/connectors/warehouse/sources/source_files.h"
#include "plugins/connectors/warehouse/tables/merged_files.h"

namespace penstock {

/// A source whose files are found, and not yet read.
struct FoundSource {
    std::string name; ///< For messages: its one file, or else its pattern.
    SourceFormat format = SourceFormat::Csv;
    SourceSettings settings;
    std::vector<SourceFile> files;
    std::vector<DuckColumn> partitionColumns;
    std::optional<std::int64_t> likelyRows; ///< As in `ParquetScan`.

    /// The columns that a scan takes from the files' places: the partition columns and the file's number.
    std::vector<DuckColumn> placeColumns() const;
};

// Each scan links what it reads into the link folder, and gives a SELECT of the source's rows that ends with
// its `placeColumns`.

Result<LinkedFiles> scanParquet(const FoundSource& source, const SourcePlaces& places, DuckDatabase& database,
                                const std::stop_token& stop);
/// Scans Parquet files that hold the source's rows.
Result<LinkedFiles> scanStored(std::vector<StoredFile> files, const FoundSource& source,
                               const SourcePlaces& places, DuckDatabase& database);
/// For CSV and JSON Lines.
Result<std::string> scanText(const FoundSource& source, const SourcePlaces& places, DuckDatabase& database,
                             const std::stop_token& stop);

/// SQL for a converted text column's values, in their declared or inferred type. If `isFresh`, it warns of a
/// column that a few values make text.
Result<std::string> typedValue(const ColumnProfile& column, const FoundSource& source, bool isFresh,
                               DuckDatabase& database);

} // namespace penstock
