#pragma once

#include "core/model/column_type.h"
#include "plugins/connectors/warehouse/sources/values/column_profile.h"

#include <span>

namespace penstock {

/// A type that keeps every value of a column with this shape.
ColumnType inferType(const ValueShape& shape);

/// The order of day and month in a column of dates: the one that is `stated`, or else the one that its values
/// prove. Fails if a value is against it, or could be read both ways and nothing decides.
Result<DateOrder> dateOrderOf(const ColumnProfile& column, DateOrder stated);

/// Fails if a number like `1.234` may well mean 1234: nothing in `columns` shows the point to be a decimal
/// point, and semicolons or decimal commas suggest that it is not.
Result<void> checkDecimalMark(std::span<const ColumnProfile> columns, bool hasSemicolons);

/// For a column that is text although most of it is not, a note that says why.
std::optional<std::string> whyText(const ColumnProfile& column);

} // namespace penstock
