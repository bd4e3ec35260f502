#include "core/state/run_store.h"

#include "core/model/run_json.h"
#include "core/state/columns.h"

namespace penstock {
namespace {

constexpr std::string_view selectRuns = "SELECT id, context, trigger, created, state, backfill, attached, "
                                        "cancelling, definition, started, ended FROM runs ";
constexpr std::string_view selectTasks =
    "SELECT name, state, attempts, earlier_attempts, started, ended, mark, report FROM tasks ";

Result<RunRecord> runAt(const SqliteRow& row) {
    RunContext context = TRY(readJson(row.text(1), contextFromJson));
    context.id = row.integer(0);
    const auto trigger = TRY(enumAt<Trigger>(row, 2));
    const auto state = TRY(enumAt<RunState>(row, 4));
    return RunRecord{std::move(context),   trigger,
                     instantAt(row, 3),    state,
                     row.integer(5),       row.integer(6) != 0,
                     row.integer(7) != 0,  std::string(row.text(8)),
                     instantIfAny(row, 9), instantIfAny(row, 10)};
}

Result<TaskRecord> taskAt(const SqliteRow& row) {
    const auto state = TRY(enumAt<TaskState>(row, 1));
    TaskReport report = TRY(readJson(row.text(7), reportFromJson));
    return TaskRecord{std::string(row.text(0)),
                      state,
                      static_cast<int>(row.integer(2)),
                      static_cast<int>(row.integer(3)),
                      instantIfAny(row, 4),
                      instantIfAny(row, 5),
                      fromName<TaskState>(row.text(6)),
                      std::move(report)};
}

} // namespace

Result<void> RunStore::add(RunRecord& run) {
    const RunContext& context = run.context;
    TRY(m_database.run(
        "INSERT INTO runs (pipeline, date, slot, context, trigger, backfill, created, state, attached) "
        "VALUES (?, ?, ?, ?, ?, nullif(?, 0), ?, ?, ?)",
        {context.pipeline, formatDate(context.date), stored(context.slot), toText(toJson(context)),
         nameOf(run.trigger), run.backfill, stored(run.created), nameOf(run.state),
         storedFlag(run.isAttached)}));
    run.context.id = m_database.lastRowId();
    return {};
}

Result<void> RunStore::save(const RunRecord& run) {
    return m_database.run(
        "UPDATE runs SET context = ?, state = ?, attached = ?, cancelling = ?, definition = ?, started = ?, "
        "ended = ?, tally = nullif(?, ''), has_logs = 1 WHERE id = ?",
        {toText(toJson(run.context)), nameOf(run.state), storedFlag(run.isAttached),
         storedFlag(run.isCancelling), run.definition, stored(run.started), stored(run.ended),
         run.ended ? toText(toJson(run.tally())) : "", run.context.id});
}

Result<void> RunStore::saveTask(const RunRecord& run, std::size_t position) {
    const TaskRecord& task = run.tasks[position];
    return m_database.run("REPLACE INTO tasks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                          {run.context.id, static_cast<std::int64_t>(position), task.name, nameOf(task.state),
                           task.attempts, task.earlierAttempts, stored(task.started), stored(task.ended),
                           task.mark ? Sqlite::Value(nameOf(*task.mark)) : nullptr,
                           toText(toJson(task.report))});
}

Result<void> RunStore::saveAllTasks(const RunRecord& run) {
    TRY(m_database.run("DELETE FROM tasks WHERE run = ?", {run.context.id}));
    for (std::size_t position = 0; position < run.tasks.size(); ++position) {
        TRY(saveTask(run, position));
    }
    return {};
}

Result<void> RunStore::saveAttempt(const AttemptRecord& attempt, std::string_view boot) {
    return m_database.run("REPLACE INTO attempts VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                          {attempt.run, attempt.task, attempt.number, stored(attempt.started),
                           stored(attempt.ended),
                           attempt.ended ? Sqlite::Value(nameOf(attempt.outcome)) : nullptr, attempt.message,
                           attempt.ended ? nullptr : Sqlite::Value(boot)});
}

Result<std::int64_t> RunStore::addBackfill(int parallel) {
    TRY(m_database.run("INSERT INTO backfills (parallel) VALUES (?)", {parallel}));
    return m_database.lastRowId();
}

Result<RunRecord> RunStore::find(RunId id) {
    // Tasks are read while this statement is open, and so from the same moment as their run.
    auto found = TRY(selectAll<RunRecord>(m_database, fmt::format("{}WHERE id = ?", selectRuns), {id},
                                          [&](const SqliteRow& row) -> Result<RunRecord> {
                                              RunRecord run = TRY(runAt(row));
                                              TRY(readTasks(run));
                                              return run;
                                          }));
    return found.empty() ? fail(Error::Kind::NotFound, "there is no run {}", id)
                         : Result<RunRecord>(std::move(found.front()));
}

Result<std::vector<RunRecord>> RunStore::list(const RunFilter& filter) {
    // The narrowest filter picks the index: SQLite knows no statistics here.
    const auto* index = filter.backfill != 0       ? "INDEXED BY runs_by_backfill"
                        : filter.date              ? "INDEXED BY runs_by_date"
                        : !filter.pipeline.empty() ? "INDEXED BY runs_by_pipeline"
                                                   : "";
    const std::string sql = fmt::format(
        "{}{} WHERE id < ?1{}{}{}{} ORDER BY id DESC LIMIT ?6", selectRuns, index,
        filter.pipeline.empty() ? "" : " AND pipeline = ?2", filter.state ? " AND state = ?3" : "",
        filter.date ? " AND date = ?4" : "", filter.backfill != 0 ? " AND backfill = ?5" : "");
    return selectAll<RunRecord>(m_database, sql,
                                {filter.before, filter.pipeline,
                                 nameOf(filter.state.value_or(RunState::Waiting)),
                                 formatDate(filter.date.value_or(Date())), filter.backfill, filter.limit},
                                runAt);
}

Result<std::vector<RunRecord>> RunStore::lastEnded(std::string_view pipeline) {
    return selectAll<RunRecord>(m_database,
                                fmt::format("{}INDEXED BY runs_that_ran WHERE pipeline = ? AND started IS "
                                            "NOT NULL AND ended IS NOT NULL ORDER BY id DESC LIMIT 1",
                                            selectRuns),
                                {pipeline}, runAt);
}

Result<std::vector<RunRecord>> RunStore::unfinished() {
    return selectAll<RunRecord>(
        m_database,
        fmt::format("{}INDEXED BY runs_by_state WHERE state IN ('waiting', 'running') ORDER BY id",
                    selectRuns),
        {}, runAt);
}

Result<std::vector<std::string>> RunStore::pipelinesWithAttachedRuns() {
    return selectAll<std::string>(m_database,
                                  "SELECT DISTINCT pipeline FROM runs INDEXED BY runs_by_state WHERE state "
                                  "IN ('waiting', 'running') AND attached",
                                  {}, [](const SqliteRow& row) { return std::string(row.text(0)); });
}

Result<void> RunStore::readTasks(RunRecord& run) {
    run.tasks = TRY(selectAll<TaskRecord>(
        m_database, fmt::format("{}WHERE run = ? ORDER BY position", selectTasks), {run.context.id}, taskAt));
    return {};
}

Result<std::vector<TaskRecord>> RunStore::liveTasks(RunId id) {
    return selectAll<TaskRecord>(
        m_database,
        fmt::format("{}WHERE run = ? AND started IS NOT NULL AND ended IS NULL ORDER BY position",
                    selectTasks),
        {id}, taskAt);
}

Result<Tally> RunStore::tally(RunId id) {
    Tally counts;
    TRY(m_database.run("SELECT key, value FROM runs, json_each(tally) WHERE runs.id = ?1 UNION ALL "
                       "SELECT state, count(*) FROM tasks WHERE run = (SELECT id FROM runs WHERE id = ?1 AND "
                       "tally IS NULL) GROUP BY state",
                       {id}, [&](const SqliteRow& row) -> Result<void> {
                           counts[TRY(enumAt<TaskState>(row, 0))] = row.integer(1);
                           return {};
                       }));
    return counts;
}

Result<std::vector<AttemptRecord>> RunStore::attempts(RunId id, std::optional<std::string_view> task) {
    return selectAll<AttemptRecord>(m_database,
                                    fmt::format("SELECT task, number, started, ended, outcome, message FROM "
                                                "attempts WHERE run = ? AND task {} ? ORDER BY task, number",
                                                task ? "=" : ">"),
                                    {id, task.value_or("")}, [&](const SqliteRow& row) {
                                        return AttemptRecord{
                                            id,
                                            std::string(row.text(0)),
                                            static_cast<int>(row.integer(1)),
                                            instantAt(row, 2),
                                            instantIfAny(row, 3),
                                            fromName<Outcome>(row.text(4)).value_or(Outcome::Lost),
                                            std::string(row.text(5))};
                                    });
}

Result<std::vector<std::string>> RunStore::recentStates(std::string_view pipeline, std::int64_t count) {
    return selectAll<std::string>(
        m_database,
        "SELECT state FROM runs INDEXED BY runs_by_pipeline WHERE pipeline = ? ORDER BY id DESC LIMIT ?",
        {pipeline, count}, [](const SqliteRow& row) { return std::string(row.text(0)); });
}

Result<void>
RunStore::visitTasks(RunId id,
                     const std::function<void(std::string_view, TaskState, std::optional<Duration>)>& visit) {
    return m_database.run("SELECT name, state, ended - started FROM tasks WHERE run = ? ORDER BY position",
                          {id}, [&](const SqliteRow& row) -> Result<void> {
                              visit(row.text(0), TRY(enumAt<TaskState>(row, 1)),
                                    row.isNull(2) ? std::nullopt : std::optional(Duration(row.integer(2))));
                              return {};
                          });
}

Result<std::string> RunStore::bootOf(RunId id, std::string_view task) {
    const auto boots = TRY(selectAll<std::string>(
        m_database, "SELECT boot FROM attempts WHERE run = ? AND task = ? AND ended IS NULL", {id, task},
        [](const SqliteRow& row) { return std::string(row.text(0)); }));
    return boots.empty() ? "" : boots.front();
}

Result<bool> RunStore::hasScheduledRun(std::string_view pipeline, Instant slot) {
    return !TRY(selectIntegers(m_database,
                               "SELECT id FROM runs WHERE pipeline = ? AND slot = ? AND trigger = 'schedule'",
                               {pipeline, stored(slot)}))
                .empty();
}

Result<bool> RunStore::isBackfilled(const RunContext& run) {
    return !TRY(selectIntegers(
                    m_database,
                    "SELECT id FROM runs INDEXED BY runs_by_date WHERE date = ? AND pipeline = ? AND slot = "
                    "? "
                    "AND trigger = 'backfill' AND created >= slot AND state NOT IN ('failed', 'cancelled')",
                    {formatDate(run.date), run.pipeline, stored(run.slot)}))
                .empty();
}

Result<int> RunStore::parallelismOf(std::int64_t backfill) {
    const auto found =
        TRY(selectIntegers(m_database, "SELECT parallel FROM backfills WHERE id = ?", {backfill}));
    return found.empty() ? fail(Error::Kind::NotFound, "there is no backfill {}", backfill)
                         : Result<int>(found.front());
}

Result<std::map<std::string, Duration, std::less<>>> RunStore::usualDurations(std::string_view pipeline,
                                                                              std::size_t fewest) {
    std::map<std::string, std::vector<Duration>> durations;
    TRY(m_database.run("SELECT name, max(ended - started, 0) FROM tasks WHERE state = 'succeeded' AND mark "
                       "IS NULL AND run IN ("
                       "SELECT id FROM runs INDEXED BY runs_that_ran WHERE pipeline = ? AND started IS "
                       "NOT NULL AND ended IS NOT NULL ORDER BY id DESC LIMIT 7) ORDER BY 2",
                       {pipeline}, [&](const SqliteRow& row) -> Result<void> {
                           durations[std::string(row.text(0))].emplace_back(row.integer(1));
                           return {};
                       }));
    std::map<std::string, Duration, std::less<>> medians;
    for (const auto& [task, times] : durations) {
        if (times.size() >= fewest) {
            medians.emplace(task, (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2);
        }
    }
    return medians;
}

Result<RunRecord> RunStore::outline(RunId id) {
    auto found =
        TRY(selectAll<RunRecord>(m_database, fmt::format("{}WHERE id = ?", selectRuns), {id}, runAt));
    return found.empty() ? fail(Error::Kind::NotFound, "there is no run {}", id)
                         : Result<RunRecord>(std::move(found.front()));
}

Result<std::vector<RunId>> RunStore::withLogsBefore(Instant time, std::int64_t most) {
    return selectIntegers(m_database, "SELECT id FROM runs WHERE has_logs = 1 AND ended < ? LIMIT ?",
                          {stored(time), most});
}

Result<void> RunStore::noteLogsDropped(RunId id) {
    return m_database.run("UPDATE runs SET has_logs = 0 WHERE id = ?", {id});
}

Result<std::int64_t> RunStore::dropBefore(Instant time, std::int64_t most) {
    return std::ssize(TRY(selectIntegers(
        m_database,
        "DELETE FROM runs WHERE id IN (SELECT id FROM runs AS old WHERE has_logs = 0 AND ended < ? AND "
        "EXISTS (SELECT 1 FROM runs WHERE pipeline = old.pipeline AND id > old.id) LIMIT ?) RETURNING id",
        {stored(time), most})));
}

Result<void> RunStore::forgetBoots() {
    return m_database.run(
        "UPDATE attempts SET boot = NULL WHERE run IN (SELECT id FROM runs WHERE state = 'running')");
}

} // namespace penstock
