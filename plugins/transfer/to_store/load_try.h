#pragma once

#include "plugins/transfer/records/load_ledger.h"
#include "plugins/transfer/to_store/load.h"

namespace penstock {

/// Why the store cannot be trusted to hold what was sent, where sending it all again may mend that.
using Doubt = std::optional<Error>;

/// Carries out a load once: finds what the store holds, surveys the source, writes, and checks the result.
/// Everything that can refuse it does so before the first write. Unless it ends without an error or a doubt,
/// or wrote nothing, the ledger makes the next try send every row.
Result<Doubt> tryLoad(const LoadOrder& order, RowTable& table, LoadLedger& ledger, TaskReport& report);

} // namespace penstock
