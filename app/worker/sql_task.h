#pragma once

#include "quality/check.h"

namespace penstock {

/// The `sql` task, whose settings are its whole entry. With `into`, its rows replace a table or a partition,
/// and with a `check` as well, only if they pass.
class SqlTask final : public Task {
public:
    explicit SqlTask(CheckContext context) : m_context(std::move(context)) {}

    Result<void> run(const Setting& settings, Host& host, TaskReport& report) override;

private:
    CheckContext m_context;
};

} // namespace penstock
