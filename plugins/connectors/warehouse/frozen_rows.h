#pragma once

#include "plugins/connectors/warehouse/duck/database.h"

namespace penstock {

/// Writes the rows of `select` to a new file in `folder`, which must have a plain path, and returns what to
/// write after FROM to read them, in the same order and with the same types.
Result<std::string> freezeRows(const std::string& select, const Path& folder, DuckDatabase& database);

} // namespace penstock
