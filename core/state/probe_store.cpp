#include "core/state/probe_store.h"

#include "core/model/alert_json.h"
#include "core/state/columns.h"

namespace penstock {

Result<ProbeRecord> ProbeStore::record(std::string_view probe) {
    const auto found = TRY(selectAll<ProbeRecord>(
        m_database, "SELECT failures, memory FROM probes WHERE name = ?", {probe},
        [](const SqliteRow& row) { return ProbeRecord{row.integer(0), std::string(row.text(1))}; }));
    return found.empty() ? ProbeRecord() : found.front();
}

Result<void> ProbeStore::save(std::string_view probe, const ProbeRecord& record, const ProbeSample& sample) {
    TRY(m_database.run("REPLACE INTO probes VALUES (?, ?, ?)", {probe, record.failures, record.memory}));
    return m_database.run(
        "REPLACE INTO probe_samples VALUES (?, ?, ?, ?)",
        {probe, stored(sample.time), sample.problem, toText(figuresToJson(sample.figures))});
}

Result<std::vector<ProbeSample>> ProbeStore::samples(std::string_view probe, Instant before,
                                                     std::int64_t limit) {
    return selectAll<ProbeSample>(m_database,
                                  "SELECT time, problem, figures FROM probe_samples WHERE probe = ? AND time "
                                  "< ? ORDER BY time DESC LIMIT ?",
                                  {probe, stored(before), limit}, [](const SqliteRow& row) {
                                      return readJson(row.text(2), [&](const Json& figures) {
                                          return ProbeSample{instantAt(row, 0), std::string(row.text(1)),
                                                             figuresFromJson(figures)};
                                      });
                                  });
}

Result<std::int64_t> ProbeStore::dropBefore(Instant time, std::int64_t most) {
    return std::ssize(TRY(selectIntegers(m_database,
                                         "DELETE FROM probe_samples WHERE (probe, time) IN (SELECT probe, "
                                         "time FROM probe_samples WHERE time < ? LIMIT ?) RETURNING time",
                                         {stored(time), most})));
}

} // namespace penstock
