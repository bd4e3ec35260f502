#pragma once

#include "plugins/api/task.h"

namespace penstock {

/// Loads a table or query into a served table. Everything that can refuse a load does so before the first
/// write.
class TransferTask final : public Task {
public:
    Result<void> run(const Setting& settings, Host& host, TaskReport& report) override;
};

} // namespace penstock
