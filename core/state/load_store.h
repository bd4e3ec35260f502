#pragma once

#include "core/io/sqlite.h"
#include "core/model/json.h"
#include "core/model/run.h"

namespace penstock {

/// The history of transfers, by the table that they write to. It goes with its runs.
class LoadStore {
public:
    explicit LoadStore(Sqlite& database) : m_database(database) {}

    /// For an attempt that has ended.
    Result<void> add(std::string_view target, const RunContext& run, const AttemptRecord& attempt,
                     const TaskReport& report);
    /// By name.
    Result<std::vector<std::string>> targets(std::string_view after, std::int64_t limit);
    /// Newest first, as the control API gives them.
    Result<std::vector<JsonObject>> loads(std::string_view target, std::int64_t before, std::int64_t limit,
                                          bool onlyGood = false);

private:
    Sqlite& m_database;
};

} // namespace penstock
