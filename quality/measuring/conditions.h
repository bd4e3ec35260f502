#pragma once

#include "plugins/api/task.h"
#include "quality/measuring/checked_rows.h"
#include "quality/rule.h"

namespace penstock {

bool holdsNumbers(const TypedColumn& column);
bool holdsTimes(const TypedColumn& column);

/// For a `range`, `values`, `pattern` or `reference`: SQL that is true of just the rows that break it, and
/// so never of a NULL. It takes the rows to be named `checked`.
Result<std::string> badRowCondition(const Rule& rule, const CheckedRows& rows, const Host& host);

/// SQL that is true where none of the values is NULL.
std::string noneIsNull(std::span<const std::string> values);

} // namespace penstock
