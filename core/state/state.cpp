#include "core/state/state.h"

#include "core/model/run_json.h"
#include "resources/resources.h"

namespace penstock {
namespace {

Sqlite::Value stored(const std::optional<Instant>& instant) {
    return instant ? Sqlite::Value(instant->time_since_epoch().count()) : nullptr;
}

std::optional<Instant> instantAt(const SqliteRow& row, int column) {
    return row.isNull(column) ? std::nullopt : std::optional(Instant(Duration(row.integer(column))));
}

template <typename Enum>
Result<Enum> stateAt(const SqliteRow& row, int column) {
    const auto state = fromName<Enum>(row.text(column));
    return state ? Result<Enum>(*state)
                 : fail("the state file holds the unknown state {}", excerpt(row.text(column)));
}

} // namespace

Result<State> State::open(const Path& file) {
    std::vector<std::string> migrations;
    for (auto& [name, sql] : resourcesUnder("migrations")) {
        migrations.push_back(std::move(sql));
    }
    TRY(createPrivateFolder(file.parent_path()));
    return State(TRY(Sqlite::open(file, migrations)));
}

Result<RunId> State::addRun(const RunContext& context, Instant started) {
    TRY(m_database.run(
        "INSERT INTO runs (pipeline, date, slot, context, state, started) VALUES (?, ?, ?, ?, ?, ?)",
        {context.pipeline, formatDate(context.date), stored(context.slot), toText(toJson(context)),
         nameOf(RunState::Waiting), stored(started)}));
    return m_database.lastRowId();
}

Result<void> State::saveRunState(const RunRecord& run) {
    return m_database.run("UPDATE runs SET state = ?, ended = ? WHERE id = ?",
                          {nameOf(run.state), stored(run.ended), run.context.id});
}

Result<void> State::saveTask(const RunRecord& run, std::size_t position) {
    const TaskRecord& task = run.tasks[position];
    return m_database.run("REPLACE INTO tasks VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                          {run.context.id, static_cast<std::int64_t>(position), task.name, nameOf(task.state),
                           task.attempts, stored(task.started), stored(task.ended),
                           toText(toJson(task.report))});
}

Result<void> State::saveAttempt(const AttemptRecord& attempt) {
    return m_database.run("REPLACE INTO attempts VALUES (?, ?, ?, ?, ?, ?, ?)",
                          {attempt.run, static_cast<std::int64_t>(attempt.task), attempt.number,
                           stored(attempt.started), stored(attempt.ended),
                           attempt.ended ? Sqlite::Value(nameOf(attempt.outcome)) : nullptr,
                           attempt.message});
}

Result<void> State::abandon(RunId id, Instant now) {
    const std::string report =
        toText(toJson(TaskReport{.message = "the process that ran the pipeline ended before this task did"}));
    return transact([&]() -> Result<void> {
        TRY(m_database.run("UPDATE attempts SET outcome = 'lost', ended = ? WHERE run = ? AND ended IS NULL",
                           {stored(now), id}));
        TRY(m_database.run("UPDATE tasks SET state = 'cancelled', report = ? "
                           "WHERE run = ? AND state IN ('waiting', 'running', 'retrying')",
                           {report, id}));
        return m_database.run("UPDATE runs SET state = 'cancelled', ended = ? WHERE id = ?",
                              {stored(now), id});
    });
}

Result<std::vector<RunRecord>> State::runs(std::string_view pipeline, std::int64_t limit, RunId newest) {
    std::vector<RunRecord> runs;
    // Tasks are read while this statement is open, and so from the same moment as their run.
    TRY(m_database.run("SELECT id, context, state, started, ended FROM runs WHERE pipeline = ? AND id <= ? "
                       "ORDER BY id DESC LIMIT ?",
                       {pipeline, newest, limit}, [&](const SqliteRow& row) -> Result<void> {
                           RunRecord run{TRY(readJson(row.text(1), contextFromJson)),
                                         TRY(stateAt<RunState>(row, 2)), Instant(Duration(row.integer(3))),
                                         instantAt(row, 4)};
                           run.context.id = row.integer(0);
                           return readTasks(runs.emplace_back(std::move(run)));
                       }));
    return runs;
}

Result<void> State::readTasks(RunRecord& run) {
    return m_database.run(
        "SELECT name, state, attempts, started, ended, report FROM tasks WHERE run = ? ORDER BY position",
        {run.context.id}, [&](const SqliteRow& row) -> Result<void> {
            const auto state = TRY(stateAt<TaskState>(row, 1));
            TaskReport report = TRY(readJson(row.text(5), reportFromJson));
            run.tasks.push_back({std::string(row.text(0)), state, static_cast<int>(row.integer(2)),
                                 instantAt(row, 3), instantAt(row, 4), std::move(report)});
            return {};
        });
}

Result<std::map<RunId, std::string>> State::unfinishedRuns() {
    std::map<RunId, std::string> runs;
    TRY(m_database.run("SELECT id, pipeline FROM runs WHERE ended IS NULL", {},
                       [&](const SqliteRow& row) -> Result<void> {
                           runs.emplace(row.integer(0), row.text(1));
                           return {};
                       }));
    return runs;
}

} // namespace penstock
