#pragma once

#include "plugins/connectors/warehouse/duck/database.h"

// DuckDB changes some values in silence on their way out: a HUGEINT, which is what `sum` gives, becomes a
// double in Parquet. These casts come first.
namespace penstock {

enum class Medium {
    Arrow,
    Parquet,
    Scratch, ///< Parquet that only we read, and cast back to the first type.
};

/// `type`, with each part that `medium` would change replaced by one that it keeps.
std::string exactType(std::string_view type, Medium medium);
/// A select list that gives a subquery's columns their exact types, less those named in `omitted`.
std::string exactColumns(std::span<const DuckColumn> columns, Medium medium,
                         std::span<const std::string> omitted = {});
/// A condition that is true of every row, and fails on one with an interval, at any depth, that Parquet would
/// change. The columns' names must differ.
std::string intervalGuard(std::span<const DuckColumn> columns);

} // namespace penstock
