#pragma once

#include "plugins/api/task.h"
#include "quality/measuring/checked_rows.h"
#include "quality/reconciling/differences.h"
#include "quality/rule.h"

// The `reconcile` rule. Rows are streamed, and only their hashes are kept.
namespace penstock {

/// Compares the rows, as a transfer would store them, with the rule's served table.
Result<Differences> compareWithServed(const Rule& rule, const CheckedRows& rows, Host& host);

/// Compares them with the rule's table, which may be of another engine. Fails if they are not unique in the
/// rule's key.
Result<Differences> compareWithTable(const Rule& rule, const CheckedRows& rows, Host& host);

/// The key, followed by the rule's other columns, or else by all the others.
Result<std::vector<std::string>> comparedColumns(const Rule& rule, std::span<const std::string> key,
                                                 const CheckedRows& rows);
Result<std::unique_ptr<BatchReader>> readColumns(const CheckedRows& rows, std::span<const std::string> names);

} // namespace penstock
