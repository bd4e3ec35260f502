#pragma once

#include "plugins/counters/store/checkpoint.h"

namespace penstock::counters {

/// Takes one day's figures out of all a tailer's windows and totals. Each head takes the opposite figures as
/// waiting tallies, in one write, so doing it again changes nothing. Its users stay.
Result<void> clearDay(CounterStore& store, const Checkpoint& checkpoint, Date day);

/// Removes the rows of a part that no checkpoint names any more.
Result<void> removePart(CounterStore& store, const std::string& part);

} // namespace penstock::counters
