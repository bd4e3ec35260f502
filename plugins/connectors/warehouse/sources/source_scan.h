#pragma once

#include "plugins/connectors/warehouse/sources/source.h"
#include "plugins/connectors/warehouse/sources/source_files.h"

namespace penstock {

/// A source whose files are found, and not yet read.
struct FoundSource {
    std::string name; ///< For messages: its one file, or else its pattern.
    SourceFormat format = SourceFormat::Csv;
    SourceSettings settings;
    std::vector<SourceFile> files;
    std::vector<DuckColumn> partitionColumns;
};

// Each of these links what it reads into the link folder, and gives the SELECT of the source's rows.

Result<LinkedFiles> scanParquet(const FoundSource& source, const SourcePlaces& places,
                                DuckDatabase& database);
Result<std::string> scanText(const FoundSource& source, const SourcePlaces& places, DuckDatabase& database,
                             const std::stop_token& stop);

} // namespace penstock
