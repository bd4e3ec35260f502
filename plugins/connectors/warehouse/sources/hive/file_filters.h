#pragma once

#include "plugins/connectors/warehouse/duck/database.h"

namespace penstock {

/// The conditions by which DuckDB would choose the files of each Parquet scan in a statement, found without
/// running it. They are SQL over the names of the links' `name=value` folders. Nothing if that cannot be
/// told, as for a statement that defines a view, or one that needs an earlier one to run first.
std::optional<std::vector<std::string>> fileFiltersOf(std::string_view statement, DuckDatabase& database);

} // namespace penstock
