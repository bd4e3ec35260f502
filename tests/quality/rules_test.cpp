#include "core/model/text.h"
#include "tests/support/test_project.h"

#include <gmock/gmock.h>

namespace penstock {
namespace {

using testing::HasSubstr;
using testing::Not;

class Rules : public testing::Test {
protected:
    void table(const std::string& select, const std::string& name = "t") const {
        m_project.ok({"query", fmt::format("CREATE OR REPLACE TABLE {} AS {}", name, select)});
    }

    void gate(const std::string& settings, const std::string& top = "") const {
        m_project.pipeline("p", top + "\ntasks: {gate: {check: {table: t, " + settings + "}}}");
    }

    Json check(const std::string& rules, const std::string& more = "") const {
        gate(more + "rules: [" + rules + "]");
        return m_project.json({"check", "p", "gate"});
    }

    /// Each rule as `verdict`, or `verdict:bad/rows` if it counted bad rows.
    static std::string found(const Json& task) {
        std::vector<std::string> parts;
        for (const Json& rule : task.at("rules").as_array()) {
            parts.push_back(at(rule, "/verdict") +
                            (rule.as_object().contains("bad") && at(rule, "/rows") != "0"
                                 ? ":" + at(rule, "/bad") + "/" + at(rule, "/rows")
                                 : ""));
        }
        return join(parts, " ");
    }

    TestProject m_project;
};

std::string rulesOfValues() {
    return "range: {column: v, min: 0}, values: {column: v, in: [1, 2]}, "
           "pattern: {column: v, regex: '^[12]$'}, unique: {columns: [v]}, "
           "reference: {column: v, table: parent, to: id}";
}

TEST_F(Rules, NoRowsAreNoDataAndBlock) {
    table("SELECT 1 AS id", "parent");
    const std::string rules = "row_count: {max: 9}, null_rate: {column: v, max: 100%}, " + rulesOfValues();
    const std::string nothing = "no_data no_data no_data no_data no_data no_data no_data";
    table("SELECT 1 AS v LIMIT 0");
    EXPECT_EQ(found(check(rules)), nothing);
    table("SELECT 1 AS v");
    const Json filtered = check(rules, "where: v = 2, ");
    EXPECT_EQ(found(filtered), nothing);
    EXPECT_EQ(at(filtered, "/state"), "failed");
    EXPECT_FALSE(filtered.at("rules").at(1).as_object().contains("value"));
    EXPECT_EQ(at(check(rules, "where: v = 2, group_by: v, "), "/state"), "failed");
    EXPECT_EQ(at(check(rules, "where: v = 2, allow_empty: true, "), "/state"), "succeeded");
}

TEST_F(Rules, AGroupWithoutValuesOnlyWarnsIfItsRuleDoes) {
    table("SELECT unnest(['a', 'b']) AS city, unnest([1, NULL]) AS v");
    EXPECT_EQ(found(check("range: {column: v, min: 0, severity: warn}, range: {column: v, min: 0}",
                          "group_by: city, ")),
              "warn:0/1 no_data:0/1");
}

TEST_F(Rules, NothingIsRounded) {
    table("SELECT if(range < 3, NULL, 1) AS v, if(range < 3, -1, 1) AS w FROM range(1864458)");
    EXPECT_EQ(found(check("null_rate: {column: v, max: 0%}, range: {column: w, min: 0, tolerate: 0%}")),
              "fail:3/1864458 fail:3/1864458");
    table("SELECT if(range < 7, NULL, 1) AS v, if(range < 7, -1, 1) AS w FROM range(700)");
    EXPECT_EQ(found(check("null_rate: {column: v, max: 1%}, range: {column: w, min: 0, tolerate: 1%}, "
                          "range: {column: w, min: 0, tolerate: 6}")),
              "pass:7/700 pass:7/700 fail:7/700");
    table("SELECT 9007199254740993 AS big, 0.30000000000000001::DECIMAL(18, 17) AS fine");
    EXPECT_EQ(found(check("range: {column: big, max: 9007199254740992}, range: {column: fine, max: 0.3}")),
              "fail:1/1 fail:1/1");
}

TEST_F(Rules, NaNIsNotNullAndBreaksEveryRange) {
    table("SELECT unnest([1, 'nan'::DOUBLE, NULL]) AS v");
    EXPECT_EQ(found(check("null_rate: {column: v, max: 1}, range: {column: v, min: 0}, "
                          "range: {column: v, max: 5}, change: {metric: sum, column: v, max: 5%}")),
              "pass:1/3 fail:1/2 fail:1/2 fail");
}

TEST_F(Rules, NullsAreJudgedByNullRateAlone) {
    table("SELECT unnest([1, 2, NULL]) AS id", "parent");
    table("SELECT unnest([1, 2, NULL, NULL]) AS v");
    EXPECT_EQ(found(check(rulesOfValues())), "pass:0/2 pass:0/2 pass:0/2 pass:0/2 pass:0/2");
    table("SELECT NULL::INT AS v FROM range(3)");
    const Json blank = check("null_rate: {column: v, max: 1%}, " + rulesOfValues());
    EXPECT_EQ(found(blank), "fail:3/3 no_data no_data no_data no_data no_data");
}

TEST_F(Rules, UniqueIsExactForDenseSparseAndExtremeIds) {
    for (const std::string id :
         {"range", "-range", "(range - 100)::TINYINT", "range * 1000003", "9223372036854775807 - range",
          "(-9223372036854775807 - 1) + range", "18446744073709551615::UBIGINT - range::UBIGINT",
          "if(range % 2 = 0, 1, -1) * (9223372036854775807 - range)"}) {
        table(fmt::format("SELECT {0} AS id, if(range = 7, first({0}) OVER (ORDER BY range), {0}) AS twice "
                          "FROM range(200)",
                          id));
        EXPECT_EQ(found(check("unique: {column: id}, unique: {column: twice}")), "pass:0/200 fail:2/200")
            << id;
    }
}

TEST_F(Rules, CountEveryBadRowNotEveryBadValue) {
    table("SELECT unnest([1, 2, NULL]) AS id", "parent");
    table("SELECT if(range < 5000, -7, range - 4999) AS v FROM range(5002)");
    const Json task = check(rulesOfValues() + ", sql: {query: 'FROM t WHERE v < 0'}");
    EXPECT_EQ(found(task), "fail:5000/5002 fail:5000/5002 fail:5000/5002 fail:5000/5002 fail:5000/5002 "
                           "fail:5000/5002");
    for (const Json& rule : task.at("rules").as_array()) {
        EXPECT_EQ(m_project.rows("SELECT count(*) FROM (" + at(rule, "/sql") + ")"), "5000");
        EXPECT_EQ(rule.at("sample").as_array().size(), 5);
        EXPECT_EQ(at(rule, "/sample/0"), R"({"v":"-7"})");
    }
}

TEST_F(Rules, SamplesCanBeTurnedOff) {
    table("SELECT 'private' AS v");
    EXPECT_THAT(toText(check("values: {column: v, in: [a]}")), HasSubstr("private"));
    EXPECT_THAT(toText(check("values: {column: v, in: [a]}", "samples: 0, ")), Not(HasSubstr("private")));
    m_project.settings("samples: 0");
    EXPECT_THAT(toText(check("values: {column: v, in: [a]}")), Not(HasSubstr("private")));
}

TEST_F(Rules, TakeAnyColumnNameAndAnyValue) {
    table(R"(SELECT 1 AS "order", 'it''s' AS "1_code", 3 AS "User Id", '上海' AS 城市, 5 AS "a""b")");
    EXPECT_EQ(found(check(R"(range: {column: order, min: 1}, values: {column: 1_code, in: ["it's"]},
                             unique: {columns: [User Id, order]}, pattern: {column: 城市, regex: "^上.$|'"},
                             null_rate: {column: 'a"b', max: 0})",
                          "group_by: [城市, order], ")),
              "pass:0/1 pass:0/1 pass:0/1 pass:0/1 pass:0/1");
}

TEST_F(Rules, OneThatCannotBeMeasuredLeavesTheOthersToReport) {
    table("SELECT 1 AS user_id, DATE '2024-01-01' AS day");
    const Json task = check("range: {column: usr_id, min: 0}, values: {column: day, in: [soon]}, "
                            "sql: {query: FROM nowhere}, range: {column: user_id, min: 2}");
    EXPECT_EQ(found(task), "error error error fail:1/1");
    EXPECT_THAT(at(task, "/rules/0/message"), HasSubstr(R"(did you mean "user_id"?)"));
}

TEST_F(Rules, AKeyOfSeveralColumnsIsNotItsJoinedText) {
    table("FROM (VALUES ('a', 'bc'), ('ab', 'c'), ('x', NULL), ('x', NULL)) AS rows(a, b)");
    table("SELECT 'a' AS x, 'bc' AS y", "parent");
    EXPECT_EQ(
        found(check("unique: {columns: [a, b]}, reference: {columns: [a, b], table: parent, to: [x, y]}")),
        "pass:0/2 fail:1/2");
}

TEST_F(Rules, SchemaNamesEachDifference) {
    table("SELECT 1::BIGINT AS id, 'a' AS name, 1.5::DECIMAL(12, 2) AS paid");
    EXPECT_EQ(
        found(check("schema: {columns: {id: bigint, name: string, paid: 'decimal(12,2)'}, exact: true}")),
        "pass");
    EXPECT_EQ(at(check("schema: {columns: {id: int, nme: string}}"), "/rules/0/message"),
              R"("id" is bigint, not int, there is no column "nme"; did you mean "name"?)");
}

TEST_F(Rules, FreshnessReadsAZonelessTimeInThePipelinesZone) {
    table("SELECT (now() AT TIME ZONE 'Asia/Shanghai') - INTERVAL 2 HOUR AS seen");
    const auto verdictIn = [&](const std::string& zone) {
        gate("rules: [freshness: {column: seen, max: 3h}, freshness: {column: seen, max: 1h}]",
             "timezone: " + zone);
        return m_project.json({"check", "p", "gate"}, {.environment = {{"TZ", "America/New_York"}}});
    };
    EXPECT_EQ(found(verdictIn("Asia/Shanghai")), "pass fail");
    const Json ahead = verdictIn("UTC");
    EXPECT_EQ(at(ahead, "/rules/0/verdict"), "fail");
    EXPECT_THAT(at(ahead, "/rules/0/message"), HasSubstr("in the future"));
}

TEST_F(Rules, FreshnessInABackfillIsMeasuredFromTheSlot) {
    table("SELECT TIMESTAMP '2024-03-01 05:00' AS seen");
    gate("rules: [freshness: {column: seen, max: 2h}]", "schedule: '0 6 * * *'");
    EXPECT_EQ(
        m_project.call({"backfill", "p", "--from", "2024-03-01", "--to", "2024-03-02", "--wait"}).status, 1);
    const Json runs = m_project.json({"runs", "p"});
    EXPECT_EQ(at(runs, "/1/tasks/gate/rules/0/value") + at(runs, "/1/state"), "3600succeeded");
    EXPECT_EQ(at(runs, "/0/tasks/gate/rules/0/value") + at(runs, "/0/state"), "90000failed");
}

TEST_F(Rules, AGroupFailsInsideAHealthyTotal) {
    table("SELECT if(range < 990, 'sh', 'bj') AS city, if(range < 995, 1, NULL) AS v FROM range(1000)");
    const std::string rule = "null_rate: {column: v, max: 1%}";
    EXPECT_EQ(found(check(rule)), "pass:5/1000");
    const Json task = check(rule, "group_by: city, ");
    EXPECT_EQ(found(task), "fail:5/1000");
    EXPECT_EQ(at(task, "/rules/0/groups/0/group") + " " + at(task, "/rules/0/groups/0/value"), "city=bj 0.5");
}

TEST_F(Rules, FootersGiveWhatAScanGives) {
    m_project.pipeline("fill",
                       "params: {more: '0'}\ntasks: {fill: {into: t, partition: {dt: '{{ date }}'}, sql: "
                       "\"SELECT nullif(range % 7, 0) AS v, if(range < 9, NULL, 'nan'::DOUBLE) AS x, "
                       "[NULL, 1] AS list, {'a': NULL::INT} AS nested FROM range(200000)\"}}");
    m_project.ok({"backfill", "fill", "--from", "2024-01-01", "--to", "2024-01-02", "--wait"});
    m_project.ok({"query", "ALTER TABLE t ADD COLUMN added INT"});
    std::string rules = "row_count: {min: 1}";
    for (const std::string column : {"v", "x", "list", "nested", "dt", "added"}) {
        rules += ", null_rate: {max: 100%, column: " + column + "}";
    }
    EXPECT_EQ(found(check(rules)), "pass pass:57144/400000 pass:18/400000 pass:0/400000 pass:0/400000 "
                                   "pass:0/400000 pass:400000/400000");
    EXPECT_EQ(found(check(rules)), found(check(rules, "where: v IS NULL OR v > 0, ")));
    EXPECT_EQ(found(check(rules, "where: dt = '2024-01-02', ")),
              found(check(rules, "where: dt = '2024-01-02' AND (v IS NULL OR v > 0), ")));
}

TEST_F(Rules, CountsOfParquetReadNoData) {
    m_project.settings("sources: {t: {path: t.parquet}}");
    m_project.ok(
        {"query", "COPY (SELECT nullif(hash(range) % 999, 0) AS v FROM range(9999)) TO 't.parquet'"});
    const std::string rules = "row_count: {min: 1}, null_rate: {column: v, max: 1%}";
    const std::string sound = found(check(rules));
    m_project.write("t.parquet", m_project.read("t.parquet").replace(4, 2000, 2000, '\xff'));
    EXPECT_EQ(found(check(rules + ", range: {column: v, min: 5}")), sound + " error");
}

TEST_F(Rules, OnNewRowsSeeThemUnderTheTablesName) {
    table("SELECT 1 AS v");
    m_project.pipeline("p", "tasks: {build: {into: t, sql: SELECT -1 AS v, check: {rules: [sql: {query: "
                            "FROM t WHERE v < 0}, range: {column: v, min: 0}]}}}");
    const Json task = m_project.json({"run", "p"}).at("tasks").at("build");
    EXPECT_EQ(found(task), "fail:1/1 fail:1/1");
    EXPECT_EQ(m_project.rows(at(task, "/rules/1/sql")), "-1");
    m_project.pipeline(
        "p", "tasks: {build: {into: t, sql: SELECT 2 AS v, check: {rules: [row_count: {min: 1}]}}}");
    EXPECT_EQ(found(m_project.json({"check", "p", "build"})), "pass");
    EXPECT_EQ(m_project.rows("FROM t"), "1");
}

TEST_F(Rules, ThatAProfileSuggestsPassOnItsTable) {
    table(
        R"(SELECT range AS "User Id", ['a: b', 'null', '007'][range % 3 + 1] AS kind, nullif(range % 9, 0) / 2 AS x,
             DATE '2024-01-01' AS day, [range] AS list, 1.5::DECIMAL(9, 2) AS paid, NULL::INT AS blank FROM range(90))");
    const Json profile = m_project.json({"profile", "t"});
    EXPECT_EQ(at(profile, "/columns/2"),
              R"({"column":"x","type":"double","nulls":10,"distinct":8,"min":"0.5","max":"4","mean":2.25})");
    std::vector<std::string> rules;
    for (const Json& rule : profile.at("rules").as_array()) {
        rules.emplace_back(rule.as_string());
    }
    EXPECT_THAT(rules, testing::Contains(R"(unique: {columns: ["User Id"]})"));
    EXPECT_EQ(at(check(join(rules, ", ")), "/state"), "succeeded");
}

TEST_F(Rules, MistakesAreFoundBeforeAnyRun) {
    for (const auto& [rule, problem] : {std::pair{"pattern: {column: v, regex: '('}", "missing )"},
                                        {"anomaly: {metric: sum}", "column"},
                                        {"range: {column: v, min: 5, max: 1}", "min"},
                                        {"sql: {query: 'FROM t; DELETE FROM t'}", "query"},
                                        {"reference: {columns: [a, b], table: u, to: c}", "to"}}) {
        gate(fmt::format("rules: [{}]", rule));
        const Output output = m_project.call({"validate"});
        EXPECT_EQ(output.status, 2) << rule;
        EXPECT_THAT(output.out + output.err, HasSubstr(problem));
    }
}

} // namespace
} // namespace penstock
