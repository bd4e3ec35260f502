#pragma once

#include "plugins/connectors/warehouse/sources/source_files.h"

namespace penstock {

/// The format that is `stated`, or else the one that the files' names or first bytes stand for. Fails for
/// files of a transactional Hive table.
Result<SourceFormat> formatOf(std::span<const SourceFile> files, std::optional<SourceFormat> stated);

} // namespace penstock
