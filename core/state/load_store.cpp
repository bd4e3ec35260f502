#include "core/state/load_store.h"

#include "core/model/run_json.h"
#include "core/state/columns.h"

namespace penstock {

Result<void> LoadStore::add(std::string_view target, const RunContext& run, const AttemptRecord& attempt,
                            const TaskReport& report) {
    JsonObject json = merged({{"target", target},
                              {"pipeline", run.pipeline},
                              {"task", attempt.task},
                              {"run", run.id},
                              {"date", formatDate(run.date)}},
                             toJson(attempt, run.zone));
    if (report.transfer) {
        json = merged(std::move(json), toJson(report).at("transfer").as_object());
    }
    return m_database.run("INSERT INTO loads VALUES (NULL, ?, ?, ?, ?)",
                          {target, run.id, nameOf(attempt.outcome), toText(json)});
}

Result<std::vector<std::string>> LoadStore::targets(std::string_view after, std::int64_t limit) {
    return selectAll<std::string>(
        m_database, "SELECT DISTINCT target FROM loads WHERE target > ? ORDER BY target LIMIT ?",
        {after, limit}, [](const SqliteRow& row) { return std::string(row.text(0)); });
}

Result<std::vector<JsonObject>> LoadStore::loads(std::string_view target, std::int64_t before,
                                                 std::int64_t limit, bool onlyGood) {
    return selectAll<JsonObject>(m_database,
                                 "SELECT id, json FROM loads WHERE target = ? AND id < ? AND (NOT ? OR "
                                 "outcome = 'succeeded') ORDER BY id DESC LIMIT ?",
                                 {target, before, storedFlag(onlyGood), limit}, numberedObjectAt);
}

} // namespace penstock
