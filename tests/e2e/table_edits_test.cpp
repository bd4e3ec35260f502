#include "core/model/text.h"
#include "tests/support/test_project.h"

#include <gmock/gmock.h>

namespace penstock {
namespace {

using testing::HasSubstr;

class TableEdits : public testing::Test {
protected:
    /// Runs a task of these settings, and gives its state and message.
    std::string run(const std::string& settings, const std::string& date = "2024-01-02") {
        m_project.pipeline("p", "tasks: {t: {" + settings + "}}");
        const Json result = m_project.json({"run", "p", "--date", date});
        return at(result, "/tasks/t/state") + ": " + at(result, "/tasks/t/message");
    }

    std::string runDaily(const std::string& sql, const std::string& date = "2024-01-02",
                         const std::string& table = "t") {
        return run("partition: {dt: '{{ date }}'}, into: " + table + ", sql: \"" + sql + "\"", date);
    }

    void query(const std::string& sql) { m_project.ok({"query", sql}); }

    std::string refusal(const std::string& sql) {
        const Output output = m_project.call({"query", sql});
        EXPECT_NE(output.status, 0) << sql;
        return output.err;
    }

    TestProject m_project;
};

TEST_F(TableEdits, AreSavedOnlyWithTheTasksRows) {
    query("CREATE TABLE t AS SELECT 1 AS v");
    EXPECT_THAT(run("into: u, sql: \"DELETE FROM t; SELECT error('oops') AS a\""), HasSubstr("oops"));
    EXPECT_THAT(run("into: u, sql: 'DELETE FROM t; SELECT NULL AS a', check: {rules: [row_count: {min: 2}]}"),
                testing::StartsWith("failed"));
    EXPECT_EQ(m_project.rows("FROM t"), "1");
    run("into: u, sql: 'UPDATE t SET v = 2; FROM t', check: {rules: [row_count: {min: 1}]}");
    EXPECT_EQ(m_project.rows("FROM t, u"), "2,2");
}

TEST_F(TableEdits, MayBeOfTheTasksOwnTable) {
    run("into: acc, sql: 'CREATE TABLE IF NOT EXISTS acc (v INT); FROM acc UNION ALL SELECT 1'");
    run("into: acc, sql: 'UPDATE acc SET v = 5; FROM acc UNION ALL SELECT 2'");
    EXPECT_EQ(m_project.rows("FROM acc"), "5\n2");
    runDaily("SELECT 1 AS v", "2024-01-01");
    runDaily("UPDATE t SET v = 7; SELECT max(v) + 1 AS v FROM t");
    EXPECT_EQ(m_project.rows("FROM t"), "7,2024-01-01\n8,2024-01-02");
}

TEST_F(TableEdits, RunBeforeTheLastStatementOpensItsSources) {
    m_project.settings("sources: {feed: {path: in.csv}}");
    m_project.write("in.csv", "v\n1\n");
    run("into: t, sql: \"COPY (SELECT 2 AS v) TO 'in.csv'; FROM feed\"");
    EXPECT_EQ(m_project.rows("FROM t"), "2");
}

TEST_F(TableEdits, KeepTheOrderOfColumns) {
    runDaily("SELECT 'ann' AS name");
    query("ALTER TABLE t ADD COLUMN city TEXT; INSERT INTO t VALUES ('bob', '2024-01-03', 'Boston')");
    query("INSERT INTO t VALUES ('cy', '2024-01-03', 'Rome')");
    EXPECT_EQ(m_project.rows("FROM t"), "ann,2024-01-02,\nbob,2024-01-03,Boston\ncy,2024-01-03,Rome");
    runDaily("SELECT 'di' AS name, 'Oslo' AS city");
    runDaily("SELECT 'Bern' AS city, 'ed' AS name", "2024-01-03");
    EXPECT_EQ(m_project.rows("FROM t"), "di,2024-01-02,Oslo\ned,2024-01-03,Bern");
}

TEST_F(TableEdits, KeepPartitionsAndStampsThroughARename) {
    runDaily("SELECT 1 AS v");
    run("into: w, sql: SELECT 1 AS v");
    query("ALTER TABLE t ADD COLUMN x INT; ALTER TABLE t RENAME TO u; ALTER TABLE w RENAME TO w2");
    runDaily("SELECT 2 AS v", "2024-01-03", "u");
    EXPECT_EQ(m_project.rows("SELECT v, dt FROM u"), "1,2024-01-02\n2,2024-01-03");
    EXPECT_THAT(run("into: w2, sql: SELECT 0 AS v", "2024-01-01"), testing::StartsWith("skipped"));
}

TEST_F(TableEdits, KeepPartitioningWhileATableIsEmpty) {
    runDaily("SELECT 1 AS v");
    query("TRUNCATE t");
    EXPECT_EQ(m_project.rows("SELECT count(*) FROM t"), "0");
    query("INSERT INTO t VALUES (2, '2024-01-01')");
    runDaily("SELECT 3 AS v");
    EXPECT_EQ(m_project.rows("FROM t"), "2,2024-01-01\n3,2024-01-02");
}

TEST_F(TableEdits, RewriteOnlyThePartitionsThatAnInsertAddsTo) {
    runDaily("SELECT 1 AS v");
    query("INSERT INTO t VALUES (2, NULL), (3, '2024-01-01'), (4, NULL)");
    const auto files = [&] {
        return listFolder(m_project.path() / "warehouse/main/t/dt=2024-01-02").value();
    };
    const auto before = files();
    query("INSERT INTO t VALUES (5, '2024-01-01')");
    EXPECT_EQ(files(), before);
    query("INSERT INTO t VALUES (6, '2024-01-02'); DELETE FROM t WHERE v = 1");
    EXPECT_EQ(m_project.rows("FROM t"), "3,2024-01-01\n5,2024-01-01\n6,2024-01-02\n2,\n4,");
}

TEST_F(TableEdits, RefuseNestedIntervalsThatWouldChange) {
    for (const std::string value :
         {"[INTERVAL '1500 microseconds']", "{x: INTERVAL '2000 hours', n: 1::HUGEINT}",
          "MAP {1: [{'a b': -INTERVAL 1 DAY}]}", "MAP {INTERVAL 1 MICROSECOND: 1}",
          "[INTERVAL 1 MICROSECOND]::INTERVAL[1]", "union_value(i := INTERVAL 1 MICROSECOND)"}) {
        EXPECT_THAT(refusal("CREATE TABLE t AS SELECT " + value + " AS v"),
                    HasSubstr("interval that Parquet cannot keep"));
    }
    query("CREATE TABLE t AS SELECT [{x: INTERVAL 2 DAY}, NULL] AS v");
    EXPECT_EQ(m_project.rows("SELECT v[1].x::VARCHAR FROM t"), "2 days");
}

TEST_F(TableEdits, DropNoDefaultOrConstraintInSilence) {
    EXPECT_THAT(refusal("CREATE TABLE t (a INT, b INT DEFAULT 5)"), HasSubstr("has a DEFAULT"));
    EXPECT_THAT(refusal("CREATE TABLE t (a INT, b INT AS (a + 1))"), HasSubstr("is generated"));
    EXPECT_THAT(m_project.call({"query", "CREATE TABLE t (a INT PRIMARY KEY); INSERT INTO t VALUES (1)"}).err,
                HasSubstr("saved without its PRIMARY KEY constraint"));
    query("ALTER TABLE t ADD COLUMN b INT DEFAULT 5; ALTER TABLE main.t ALTER COLUMN b DROP DEFAULT");
    EXPECT_EQ(m_project.rows("FROM t"), "1,5");
}

TEST_F(TableEdits, RefuseWhatWouldOnlySeemToWork) {
    for (const std::string schema : {"temp", "System", "information_schema", "memory", "pg_catalog"}) {
        EXPECT_THAT(run("sql: SELECT 1 AS v, into: " + schema + ".t"), HasSubstr("choose another schema"));
    }
    query("CREATE TABLE s.x AS SELECT 1 AS v");
    for (const char* sql : {"DROP VIEW s.x", "ALTER VIEW s.x RENAME TO y", "USE s; DROP VIEW IF EXISTS x"}) {
        EXPECT_THAT(refusal(sql), HasSubstr("s.x is a table, not a view"));
    }
    EXPECT_THAT(refusal("USE s; INSERT INTO x VALUES (2)"), HasSubstr("write s.x in full"));
    query("CREATE VIEW v AS FROM s.x; DROP VIEW v; USE s; INSERT INTO s.x SELECT v + 1 FROM x");
    EXPECT_EQ(m_project.rows("FROM s.x"), "1\n2");
}

} // namespace
} // namespace penstock
