#pragma once

#include "quality/judging/judgement.h"
#include "quality/measuring/gauge.h"

namespace penstock {

/// What a check needs to know besides its own settings.
struct CheckContext {
    Recall recall;
    CheckClock clock;
    std::int64_t sampleRows = 0; ///< Unless the check says otherwise.
};

/// What a check is of.
struct CheckSubject {
    SqlEngine& engine;
    TableName table;
    std::string name;              ///< For messages.
    StagedTable* staged = nullptr; ///< If it is of rows that are not in the table yet.
};

/// Measures and judges the rules of `check`, and puts their results, a summary and the day's history in
/// `report`. Refuses if a rule fails or there is no data; fails, and so may be retried, if one could not be
/// measured.
Result<void> runCheck(const Setting& check, const CheckSubject& subject, Host& host,
                      const CheckContext& context, TaskReport& report);

/// The `check` task. It approves the version of the table that passed. Without a table, all its rules
/// reconcile counters.
class CheckTask final : public Task {
public:
    explicit CheckTask(CheckContext context) : m_context(std::move(context)) {}

    Result<void> run(const Setting& settings, Host& host, TaskReport& report) override;

private:
    CheckContext m_context;
};

} // namespace penstock
