#pragma once

#include "plugins/api/task.h"

namespace penstock {

/// The rows that a check looks at.
struct CheckedRows {
    SqlEngine& engine;
    std::string relation; ///< What follows FROM.
    std::string name;     ///< For messages.
};

/// Measures all the rules of `check` in one query, and puts their results and a summary in `report`.
/// Refuses if a rule fails or there are no rows; fails, and so may be retried, if one could not be measured.
Result<void> runCheck(const Setting& check, const CheckedRows& rows, const Host& host, TaskReport& report);

/// The `check` task. It approves the version of the table that passed.
class CheckTask final : public Task {
public:
    Result<void> run(const Setting& settings, Host& host, TaskReport& report) override;
};

} // namespace penstock
