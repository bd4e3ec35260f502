#include "tests/bench/large_project.h"

#include "core/state/state.h"
#include "tests/support/results.h"

namespace penstock {

std::string tasksYaml(int count, bool isChain) {
    std::string yaml = "tasks:\n";
    for (int i = 0; i < count; ++i) {
        yaml += fmt::format("  t{}: {{run: /bin/true{}}}\n", i,
                            isChain && i > 0 ? fmt::format(", needs: t{}", i - 1) : "");
    }
    return yaml;
}

void addHistory(const TestProject& project, int pipelines, std::string_view name) {
    State state = must(State::open(project.path() / ".penstock/state.db"));
    const RunId model = must(state.runs().list({.limit = 1})).front().context.id;
    Sqlite& database = state.database();
    must(state.transact([&]() -> Result<void> {
        TRY(database.run(
            fmt::format(
                R"(WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100 * ?2 - 1),
            named AS (SELECT i, {} AS name, date('2024-01-01', '+' || (i / ?2) || ' days') AS day FROM n)
            INSERT INTO runs (pipeline, date, slot, context, trigger, created, state, definition, started, ended, tally)
            SELECT name, day, i, json_set(context, '$.pipeline', name, '$.date', day), 'schedule', created, state, definition,
                   started, ended, tally FROM named, runs WHERE id = ?1)",
                name),
            {model, std::int64_t{pipelines}}));
        TRY(database.run("INSERT INTO tasks SELECT id, position, name, t.state, attempts, earlier_attempts, "
                         "t.started, t.ended, mark, report "
                         "FROM runs, tasks t WHERE run = ?1 AND id > ?1 ORDER BY 1, 2",
                         {model}));
        return database.run(
            "INSERT INTO attempts SELECT id, task, number, a.started, a.ended, outcome, message, boot "
            "FROM runs, attempts a WHERE run = ?1 AND id > ?1 ORDER BY 1, 2",
            {model});
    }));
}

void fillLargeProject(const TestProject& project) {
    project.settings("listen: 127.0.0.1:0");
    for (int i = 0; i < 1000; ++i) {
        project.pipeline(fmt::format("feed{}", i),
                         fmt::format("schedule: {} {} 29 2 *\n{}", i % 60, i % 24, tasksYaml(10, true)));
    }
    project.ok({"run", "feed0"});
    addHistory(project, 1000, "'feed' || (i % 1000)");
}

} // namespace penstock
