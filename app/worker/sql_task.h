#pragma once

#include "plugins/api/task.h"

namespace penstock {

/// The `sql` task, whose settings are its whole entry. With `into`, its rows replace a table or a partition,
/// and with a `check` as well, only if they pass.
class SqlTask final : public Task {
public:
    Result<void> run(const Setting& settings, Host& host, TaskReport& report) override;
};

} // namespace penstock
