#include "core/model/text.h"
#include "core/project/project.h"
#include "plugins/api/plugin_catalog.h"
#include "tests/support/results.h"
#include "tests/support/test_project.h"

#include <gmock/gmock.h>

namespace penstock {
namespace {

using testing::HasSubstr;

class ProjectFiles : public testing::Test {
protected:
    Project load() const {
        return must(Project::load({m_project.path()}, [](const auto& folders) {
            return PluginCatalog::withInstalled(folders).extensions();
        }));
    }

    std::string text() const {
        std::vector<std::string> lines;
        std::ranges::transform(load().allProblems(), std::back_inserter(lines), &Problem::text);
        return join(lines, "\n");
    }

    std::string inPipeline(std::string_view yaml) const {
        m_project.pipeline("a", yaml);
        return text();
    }

    std::string inSettings(std::string_view yaml) const {
        m_project.settings(yaml);
        return text();
    }

    TestProject m_project;
};

TEST_F(ProjectFiles, ReportsEveryMistakeWithItsLine) {
    EXPECT_EQ(inPipeline(R"(tasks:
  fetch:
    run: echo
    retry: 2
  build:
    needs: [fech]
    timeout: 5
    sql: SELECT {{ params.x }}
  out:
    transfer: {from: t, to: t}
)"),
              R"(pipelines/a.yaml:4: tasks.fetch: unknown key "retry"; did you mean "retries"?
pipelines/a.yaml:6: tasks.build.needs: there is no task "fech"; did you mean "fetch"?
pipelines/a.yaml:7: tasks.build.timeout: "5" is not a duration; write one like 500ms, 30s, 5m, 2h or 14d
pipelines/a.yaml:8: tasks.build.sql: {{ params.x }}: "params.x" is not defined; the choices are date, slot
pipelines/a.yaml:10: tasks.out.transfer.to: "t" is not under `served` in penstock.yaml)");
}

TEST_F(ProjectFiles, NamesTheTasksOfACycle) {
    EXPECT_THAT(inPipeline("tasks: {a: {needs: c, run: x}, b: {needs: a, run: x}, c: {needs: b, run: x}}"),
                HasSubstr("these tasks form a cycle: b -> a -> c -> b"));
}

TEST_F(ProjectFiles, ChecksSchedulesInstancesAndDependencies) {
    m_project.pipeline("b", "tasks: {w: {wait: {pipeline: a, task: x}}}");
    m_project.write("cal.yaml", "holidays:\n  - 2024-02-30");
    const std::vector<std::pair<std::string, std::string>> cases{
        {"schedule: 0 25 * * *\ntasks: {x: {run: x}}", "a.yaml:1: schedule: the hour is from 0 to 23"},
        {"schedule: '@daily'\nparams: {p: }\ntasks: {x: {run: x}}", "a.yaml:2: params.p: needs a default"},
        {"schedule: '@daily'\ncalendar: cal.yaml\ntasks: {x: {run: x}}",
         "a.yaml:2: calendar: cal.yaml:2: holidays:"},
        {"instances: {i: {t: 1}, j: {}}\ntasks: {x: {run: x}}", "instances.j: `t` is missing"},
        {"tasks: {x: {run: x, pool: hive}}", "is not under `pools`"},
        {"tasks: {x: {run: x}, y: {run: [e, '{{ tasks.x.n }}']}}",
         "x may not have ended by then; add it to `needs`"},
        {"tasks: {x: {wait: {pipeline: bb}}}", R"(there is no pipeline "bb"; did you mean "b"?)"},
        {"tasks: {y: {run: x}}", R"(b.yaml:1: tasks.w.wait: a has no task "x")"},
        {"tasks: {w: {wait: {pipeline: b}}, x: {needs: w, run: x}}", "would wait for each other for ever"}};
    for (const auto& [yaml, message] : cases) {
        EXPECT_THAT(inPipeline(yaml), HasSubstr(message));
    }
    EXPECT_EQ(inPipeline("tasks: {w: {wait: {pipeline: b}}, x: {wait: {pipeline: a, offset: -1d}}}"), "");
}

TEST_F(ProjectFiles, RefusesAForEachPastTheLimit) {
    const std::string ten = "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]";
    EXPECT_THAT(
        inPipeline(fmt::format(
            "tasks: {{x: {{run: x, for_each: {{a: {0}, b: {0}, c: {0}, d: {0}, e: {0}, f: {0}, g: {0}}}}}}}",
            ten)),
        HasSubstr("a pipeline may have 100,000 tasks"));
}

TEST_F(ProjectFiles, RefusesATemplateInShellText) {
    EXPECT_THAT(inPipeline("tasks: {a: {run: 'echo {{ date }}'}}"), HasSubstr("pass it through `env`"));
}

TEST_F(ProjectFiles, ExplainsBrokenYaml) {
    EXPECT_THAT(inPipeline("tasks:\n  a:\n\trun: x\n"), HasSubstr("a.yaml:3: not valid YAML"));
    EXPECT_THAT(inPipeline("tasks:\n  a: {run: x}\n  b:\n    run: 'x\n  c: {run: x}\n"),
                HasSubstr("a quote is never closed"));
    EXPECT_THAT(inPipeline("tasks:\n  a: {run: x}\n  a: {run: y}\n"),
                HasSubstr(R"(a.yaml:3: "a" is given twice)"));
    EXPECT_THAT(inPipeline("tasks:\n  a:\n    sql: {{ date }}\n"), HasSubstr("needs quotes"));
    EXPECT_THAT(inPipeline("connection:\u00A0x\ntasks: {a: {run: x}}"), HasSubstr("no-break space"));
    EXPECT_EQ(inPipeline("tasks:\r  a: {run: x}\r"), "");
    EXPECT_THAT(inPipeline("tasks:\n  a: {run: caf\xE9}\n"), HasSubstr("a.yaml:2: the file is not UTF-8"));
}

TEST_F(ProjectFiles, ReadsFilesAsEditorsSaveThem) {
    m_project.write("q.sql", "\xEF\xBB\xBFSELECT 'a\r\nb'");
    EXPECT_EQ(inPipeline("\xEF\xBB\xBF---\r\nparams: {code: 007, flag: no}\r\ntasks:\r\n  a: &a {sql_file: "
                         "q.sql, retries: 2}\r\n"
                         "  b: {<<: *a, retries: 3}"),
              "");
    const auto pipeline = load().pipelines().at("a");
    EXPECT_EQ(pipeline->params.at("code"), "007");
    EXPECT_EQ(pipeline->params.at("flag"), "no");
    EXPECT_EQ(pipeline->tasks().at(1).settings()["sql"].text, "SELECT 'a\nb'");
    EXPECT_EQ(pipeline->tasks().at(1).retries, 3);
}

TEST_F(ProjectFiles, RefusesFilesPastItsLimits) {
    std::string bomb = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n";
    for (int level = 1; level < 12; ++level) {
        bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}]\n",
                            level, level - 1);
    }
    EXPECT_THAT(inPipeline(bomb), HasSubstr("with its aliases expanded, the file is past the limit"));
    EXPECT_THAT(inPipeline("a: " + std::string(100, '[') + std::string(100, ']')),
                HasSubstr("limit of 64 levels"));
    EXPECT_THAT(inPipeline(std::string(9 << 20, '#')), HasSubstr("larger than the limit"));
}

TEST_F(ProjectFiles, ChecksAPluginsSettingsAndNeverRepeatsASecret) {
    const std::string problems = inSettings(
        "connections:\n  a: {type: redis, servers: [host], password: hunter2}\n  b: {type: rediss}");
    EXPECT_THAT(problems,
                HasSubstr("penstock.yaml:2: connections.a.servers: an address is written HOST:PORT"));
    EXPECT_THAT(problems, HasSubstr("a secret is written {env: NAME} or {file: PATH}"));
    EXPECT_THAT(problems, HasSubstr(R"(did you mean "redis"?)"));
    EXPECT_THAT(problems, testing::Not(HasSubstr("hunter2")));
}

TEST_F(ProjectFiles, ServesATableByItsLongestPattern) {
    EXPECT_EQ(inSettings("served: {'feeds.*': {key: a}, 'feeds.x*': {key: b}}"), "");
    EXPECT_THAT(must(load().settings().servedTable("feeds.xy")).key, testing::ElementsAre("b"));
    EXPECT_THAT(inSettings("served: {a: {key: id}, b: {key: id, table: a}}"),
                HasSubstr("has the same store, table and family"));
}

} // namespace
} // namespace penstock
