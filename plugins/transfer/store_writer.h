#pragma once

#include "plugins/transfer/load.h"

namespace penstock {

/// Sends every row of the source, which must number `expectedRows`. One thread reads, this one encodes, and
/// the store works on earlier blocks meanwhile, in bounded memory. `counts` shows how far it got.
Result<void> writeRows(const Load& load, std::int64_t expectedRows, TransferCounts& counts);
Result<void> deleteRows(const Load& load, std::vector<std::string> keys, TransferCounts& counts);
/// Waits until the store holds all that was sent.
Result<void> settle(const Load& load);

} // namespace penstock
