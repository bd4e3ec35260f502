#pragma once

#include "core/io/file.h"
#include "plugins/api/table_sink.h"

// `_penstock_appends.json` in a table's folder names the appends whose rows it holds. It is swapped in with
// them, so a retry can tell whether its own is there.
namespace penstock {

/// Oldest first. Fails for a file of a later format.
Result<std::vector<LoadMark>> readAppendMarks(const Path& folder);
/// Keeps the newest 10,000. Without any it writes nothing.
Result<void> writeAppendMarks(const Path& folder, std::span<const LoadMark> marks);

} // namespace penstock
