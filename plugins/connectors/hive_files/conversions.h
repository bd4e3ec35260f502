#pragma once

#include "plugins/connectors/hive_files/hive_files.h"

// The work behind `HiveFiles`, whose contracts hold, except that Arrow's failures leave as exceptions.
namespace penstock {

Result<HiveFiles::OrcOutline> readOrcOutline(const Path& orc);
Result<void> writeOrcAsParquet(const Path& orc, std::span<const std::string> names, const Path& parquet,
                               bool hasRows, const std::stop_token& stop);
Result<void> rewriteInexactInt96(const Path& parquet, const Path& copy, const std::stop_token& stop);

} // namespace penstock
