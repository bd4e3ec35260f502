#pragma once

#include "core/model/result.h"
#include "core/model/setting.h"

namespace penstock {

// The formats of rules and their parts.

/// `min`, `max` or both, in order.
Result<void> checkBounds(const Setting& rule);
/// `column` or `columns`, with as many in `to`.
Result<void> checkKeyColumns(const Setting& rule);
/// A `column` just where the `metric` takes one.
Result<void> checkMetric(const Setting& rule);
/// A `reconcile` names one served table, one counter, or one table and a key.
Result<void> checkOtherCopy(const Setting& rule);
Result<void> checkPositiveNumber(const Setting& value);
/// In RE2's syntax.
Result<void> checkRegex(const Setting& value);

} // namespace penstock
