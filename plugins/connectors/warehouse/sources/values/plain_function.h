#pragma once

#include "plugins/connectors/warehouse/duck/database.h"
#include "plugins/connectors/warehouse/sources/values/declared_value.h"

namespace penstock {

/// The `plainText` of a value that stands alone, and so cannot take the order of its date from others, or
/// else why it does not fit.
Result<std::string> checkedText(std::string_view text, const DeclaredValue& declared);

/// SQL that turns the text `value` into `type` by the rules of `DeclaredValue`, and fails, naming `label`, on
/// text that does not fit. It calls a function, which this adds to `database` if it is not there yet.
Result<std::string> checkedCast(DuckDatabase& database, std::string_view value, const ColumnType& type,
                                const Notation& notation, std::string_view label);

} // namespace penstock
