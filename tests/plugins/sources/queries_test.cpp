#include "tests/support/test_project.h"

#include <gmock/gmock.h>

namespace penstock {
namespace {

using testing::HasSubstr;

// A hive-text table whose first partition cannot be read.
class SourceQueries : public testing::Test {
protected:
    SourceQueries() {
        m_project.settings("sources: {ods.t: {path: t, format: hive-text, columns: {n: int, dt: date}},\n"
                           "          ods.u: {path: u, format: hive-text, columns: {n: int}}}");
        m_project.write("t/dt=2024-01-01/city=a/000000_0", "broken\n");
        m_project.write("t/dt=2024-01-02/city=a/000000_0", "2\n");
        m_project.write("t/dt=2024-01-03/city=b%29%27/000000_0", "3\n");
        m_project.write("u/dt=2024-01-01/000000_0", "2\n");
        m_project.write("u/dt=2024-01-02/000000_0", "broken\n");
    }

    TestProject m_project;
};

TEST_F(SourceQueries, ReadOnlyThePartitionsThatTheyNeed) {
    for (const auto& [sql, rows] : std::initializer_list<std::pair<const char*, const char*>>{
             {"SELECT count(*) FROM ods.t WHERE dt = '2024-01-02'", "1"},
             {"SELECT sum(n) FROM ods.t WHERE dt > DATE '2024-01-02' - 1", "5"},
             {"SELECT count(*) FROM ods.t WHERE dt = '2025-01-01'", "0"},
             {"SELECT n FROM ods.t WHERE city = 'b)''' AND n > 0", "3"},
             {"SELECT n FROM ods.t WHERE _file LIKE '%-03/%'", "3"},
             {"SELECT n FROM ods.t WHERE dt = '2024-01-02' UNION ALL SELECT n FROM ods.t WHERE city <> 'a' "
              "ORDER BY 1",
              "2\n3"},
             {"SELECT n FROM ods.t JOIN ods.u USING (n) WHERE t.dt = '2024-01-02' AND u.dt = '2024-01-01'",
              "2"},
             {"SELECT a.n FROM ods.t a JOIN ods.t b USING (dt) WHERE a.dt = '2024-01-03'", "3"},
             {"SELECT count(*) FROM (DESCRIBE ods.t)", "3"}}) {
        EXPECT_EQ(m_project.rows(sql), rows) << sql;
    }
    m_project.ok({"query", "CREATE TABLE kept AS FROM ods.t WHERE dt = '2024-01-02'"});
    m_project.ok({"query", "INSERT INTO kept FROM ods.t WHERE dt = '2024-01-03'"});
    EXPECT_EQ(m_project.rows("SELECT sum(n) FROM kept"), "5");
}

TEST_F(SourceQueries, ReadEveryPartitionThatTheyMayNeed) {
    const std::array queries{
        "SELECT sum(n) FROM ods.t", "CREATE VIEW v AS FROM ods.t; SELECT sum(n) FROM v",
        "SELECT sum(n) FROM ods.t WHERE dt > '2024-01-01' OR n = 1",
        "SET VARIABLE d = '2024-01-01'; SELECT sum(n) FROM ods.t WHERE dt >= getvariable('d')::DATE"};
    for (const char* sql : queries) {
        EXPECT_THAT(
            m_project.call({"query", sql}).err,
            HasSubstr(R"(ods.t: t/dt=2024-01-01/city=a/000000_0:1: column "n": "broken" does not fit int)"));
    }
    m_project.write("t/dt=2024-01-01/city=a/000000_0", "1\n");
    for (const char* sql : queries) {
        EXPECT_EQ(m_project.rows(sql), "6") << sql;
    }
}

TEST_F(SourceQueries, ArePrunedInTasksAndChecks) {
    m_project.pipeline("p", R"(
tasks:
  gate: {check: {table: ods.t, where: "dt = {{ date }}", rules: [{row_count: {min: 1, max: 1}}, {range: {column: n, min: 2}}]}}
  copy: {needs: [gate], sql: "SELECT n FROM ods.t WHERE dt = {{ date }}", into: kept}
)");
    m_project.ok({"run", "p", "--date", "2024-01-02"});
    EXPECT_EQ(m_project.rows("FROM kept"), "2");
}

TEST_F(SourceQueries, HaveTheFileColumnWhereTheyNameIt) {
    const std::string rest = " FROM ods.u WHERE dt = '2024-01-01'";
    EXPECT_EQ(m_project.rows("SELECT *" + rest), "2,2024-01-01");
    EXPECT_EQ(m_project.rows("SELECT *, _file" + rest), "2,2024-01-01,u/dt=2024-01-01/000000_0");
    EXPECT_EQ(m_project.rows("SELECT u._file" + rest), "u/dt=2024-01-01/000000_0");
}

TEST_F(SourceQueries, AreValidatedWithTheProject) {
    m_project.settings("sources:\n  a: {path: t, format: hive-text}");
    EXPECT_THAT(m_project.call({"validate"}).err,
                HasSubstr("penstock.yaml:2: sources.a: hive-text has no header, so `columns` must list"));
}

} // namespace
} // namespace penstock
