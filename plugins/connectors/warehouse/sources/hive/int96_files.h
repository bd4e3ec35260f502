#pragma once

#include "plugins/connectors/warehouse/sources/source_scan.h"

namespace penstock {

/// DuckDB cuts the nanoseconds off the INT96 times of Hive, Impala and Spark, and refuses some far ones. This
/// puts an exact copy, whose columns are not known yet, in the place of each file that has such a value.
///
/// `files` are those of `source`, with their columns. Each file's times are read once, and the finding
/// cached.
Result<void> replaceInexactInt96(std::span<StoredFile> files, const FoundSource& source,
                                 const SourcePlaces& places, DuckDatabase& database,
                                 const std::stop_token& stop);

} // namespace penstock
