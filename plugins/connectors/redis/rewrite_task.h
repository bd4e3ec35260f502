#pragma once

#include "plugins/api/task.h"

namespace penstock {

/// Rewrites the append-only file of each of a connection's servers, one at a time, since each rewrite forks.
class RewriteTask final : public Task {
public:
    Result<void> run(const Setting& settings, Host& host, TaskReport& report) override;
};

} // namespace penstock
