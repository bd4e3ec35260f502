#pragma once

#include "core/model/column_type.h"
#include "core/model/time.h"
#include "plugins/connectors/warehouse/sources/values/value_shape.h"

namespace penstock {

/// Reads text as one type. A declared type takes more spellings than would make a column infer it, such as
/// `007`, ` 12 `, `20240131` or `yes`, but never one that it would round or cut.
struct DeclaredValue {
    ColumnType type;
    Notation notation{};
    TimeZone zone{}; ///< Where a `timestamptz` without an offset must exist.

    /// The traits that matter to the cast, or nothing if `text` does not fit.
    std::optional<ValueShape> fit(std::string_view text) const;
    /// Text that a SQL cast turns into the right value. `text` must fit.
    std::string plainText(std::string_view text) const;
    /// For text that does not fit: says so, with the setting that might help.
    std::string misfit(std::string_view text) const;
};

} // namespace penstock
