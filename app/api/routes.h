#pragma once

#include "app/api/call.h"

// One function for each operation in resources/openapi/control.json, which says what it takes and gives.

namespace penstock::routes {

using Answer = Result<HttpResponse>;

Answer listPipelines(const Call& call);
Answer getPipeline(const Call& call);
Answer listSlots(const Call& call);
Answer listSkipped(const Call& call);
Answer trigger(const Call& call);
Answer pause(const Call& call);
Answer resume(const Call& call);
Answer backfill(const Call& call);

Answer listRuns(const Call& call);
Answer getRun(const Call& call);
Answer getProgress(const Call& call);
Answer getTask(const Call& call);
Answer getLog(const Call& call);
Answer cancelRun(const Call& call);
Answer cancelBackfill(const Call& call);
Answer retry(const Call& call);
Answer mark(const Call& call);

Answer getGrid(const Call& call);
Answer getTimeline(const Call& call);
Answer searchLog(const Call& call);
Answer listTargets(const Call& call);
Answer listLoads(const Call& call);

Answer listChecks(const Call& call);
Answer getCheckHistory(const Call& call);
Answer replayCheck(const Call& call);
Answer markCheckDay(const Call& call);

Answer listAlerts(const Call& call);
Answer getAlert(const Call& call);
Answer acknowledgeAlert(const Call& call);
Answer resolveAlert(const Call& call);
Answer listSilences(const Call& call);
Answer addSilence(const Call& call);
Answer endSilence(const Call& call);
Answer listChannels(const Call& call);
Answer testChannel(const Call& call);
Answer getMessage(const Call& call);
Answer listProbes(const Call& call);
Answer getProbeHistory(const Call& call);

Answer getServing(const Call& call);
Answer reportServing(const Call& call);
Answer lookUpRow(const Call& call);

Answer listCounters(const Call& call);
Answer getCounts(const Call& call);
Answer getTopKeys(const Call& call);
Answer getFunnel(const Call& call);
Answer reportCounter(const Call& call);

Answer listEvents(const Call& call);
Answer listAudit(const Call& call);

Answer listTokens(const Call& call);
Answer addToken(const Call& call);
Answer revokeToken(const Call& call);

Answer health(const Call& call);
Answer metrics(const Call& call);
Answer status(const Call& call);
Answer openApi(const Call& call);

/// One that has not begun has the tasks that it would have if it began now.
Result<RunRecord> findRun(RunId id, const Call& call);
/// A run with the count of its tasks in each state, and why it waits if it does.
Result<JsonObject> summaryOf(const RunRecord& run, const Call& call);
/// That with its tasks.
Result<JsonObject> detailsOf(RunId id, const Call& call);

/// What a live attempt is doing, in a few words.
std::string progressOf(const AttemptId& attempt, const Call& call);

/// Whether the body asks only what would be affected.
inline bool isDryRun(const Call& call) {
    return call.body["dry_run"].boolean() == true;
}
JsonObject messageToJson(const Message& message, const TimeZone& zone);

} // namespace penstock::routes
