#include "tests/cluster/hive_test.h"
#include "tests/support/results.h"

namespace penstock {
namespace {

using testing::HasSubstr;
using testing::StartsWith;
using HiveTables = HiveTest;

TEST_F(HiveTables, KeepTheirRowsUnlessTheNewOnesPass) {
    tasks(R"(  load:
    sql: SELECT CAST({{ params.v }} AS INT) AS v
    into: t
    partition: {dt: "{{ date }}"}
    check:
      where: v > 0
      rules: [sql: {query: "SELECT 1 FROM t AS a, t WHERE a.dt < t.dt AND a.v > t.v"}, range: {column: v, max: 7}])");
    EXPECT_THAT(run({"--date", "2024-01-02", "--param", "v=5"}), StartsWith("succeeded: wrote 1 row"));
    EXPECT_THAT(run({"--date", "2024-01-03", "--param", "v=4"}), HasSubstr("returned by the query"));
    EXPECT_THAT(run({"--date", "2024-01-02", "--param", "v=8"}), HasSubstr("not at most 7"));
    EXPECT_EQ(sql("SELECT v, dt, typeof(dt) FROM t"), "5,2024-01-02,date");
    EXPECT_EQ(scratchTables(), "");
}

TEST_F(HiveTables, TakeColumnsByNameAndNoValueThatWouldChange) {
    sql("CREATE TABLE t (note STRING, amount DECIMAL(5,1), code VARCHAR(2)) PARTITIONED BY (dt STRING) "
        "STORED AS ORC");
    const auto load = [&](const std::string& items, const std::string& partition = "dt: a/b c") {
        tasks(fmt::format("  load: {{sql: \"SELECT {}\", into: t, partition: {{{}}}}}", items, partition));
        return run();
    };
    EXPECT_THAT(load("'ab' AS CODE, 1.50 AS amount, 'a/b c' AS dt"), StartsWith("succeeded"));
    EXPECT_THAT(load("1.55 AS amount"),
                HasSubstr(R"(column "amount", of type decimal(5,1), would change a value)"));
    EXPECT_THAT(load("'abc' AS code"), HasSubstr("of type varchar(2), would change"));
    EXPECT_THAT(load("1 AS amount, 'x' AS dt"), HasSubstr("outside the partition"));
    EXPECT_THAT(load("1 AS amout"), HasSubstr(R"(did you mean "amount")"));
    EXPECT_THAT(load("1 AS amount", "note: a"), HasSubstr("is not partitioned by"));
    EXPECT_EQ(sql("SELECT * FROM t"), ",1.5,ab,a/b c");
}

TEST_F(HiveTables, LoseThePartitionsThatTheNewRowsLack) {
    sql("CREATE TABLE t (v INT) PARTITIONED BY (dt INT, city STRING) STORED AS TEXTFILE; "
        "SET hive.exec.dynamic.partition.mode=nonstrict; "
        "INSERT INTO t VALUES (1, 1, 'sh'), (2, 2, 'sh'), (3, 2, 'bj'), (4, 2, NULL)");
    tasks("  load: {sql: \"SELECT v * 10 AS v, city FROM t WHERE v = 2\", into: t, partition: {dt: 2}}");
    ASSERT_THAT(run(), StartsWith("succeeded"));
    EXPECT_EQ(sql("SELECT * FROM t ORDER BY v"), "1,1,sh\n20,2,sh");
}

TEST_F(HiveTables, KeepTheirNullPartitionOnARerun) {
    sql("CREATE TABLE t (v INT) PARTITIONED BY (city STRING) STORED AS TEXTFILE");
    tasks("  load: {sql: 'SELECT int({{ params.v }}) AS v, CAST(NULL AS STRING) AS city', into: t}");
    ASSERT_THAT(run(), StartsWith("succeeded"));
    ASSERT_THAT(run({"--param", "v=2"}), StartsWith("succeeded"));
    // In a table of Hive's own format, NULL is read back as the name of its partition.
    EXPECT_EQ(sql("SELECT * FROM t"), "2,__HIVE_DEFAULT_PARTITION__");
}

TEST_F(HiveTables, LeaveTheNewRowsBehindWhenTheOverwriteFails) {
    sql("CREATE TABLE t (v INT) USING parquet OPTIONS (compression 'absent')");
    tasks("  load: {sql: SELECT 7 AS v, into: t}");
    const std::string failure = run();
    tasks("  load: {sql: SELECT 1 AS v, into: other}");
    ASSERT_THAT(run(), StartsWith("succeeded"));
    const std::string kept = m_database + "." + std::string(split(scratchTables(), ',').at(1));
    EXPECT_THAT(failure, StartsWith("failed: the new rows are kept in " + kept));
    EXPECT_EQ(sql("SELECT v FROM " + kept), "7");
}

TEST_F(HiveTables, AreFoundUnfinishedInTheDatabaseThatAScriptUses) {
    const std::string other = m_database + "_other";
    sql(fmt::format(
        "CREATE DATABASE {0}; CREATE TABLE {0}.t (v INT); CREATE TABLE t (v INT); "
        "ALTER TABLE {0}.t SET TBLPROPERTIES ('penstock.written.table' = '2024-01-02 0 unfinished')",
        other));
    tasks("  load: {sql: 'USE " + other + "; SELECT * FROM t', into: derived}");
    EXPECT_THAT(run(), HasSubstr(other + ".t is being overwritten"));
    tasks(fmt::format("  load: {{sql: 'USE {}; SELECT * FROM {}.t', into: derived}}", other, m_database));
    EXPECT_THAT(run(), StartsWith("succeeded"));
    EXPECT_EQ(sql("SELECT count(*) FROM derived"), "0");
}

TEST_F(HiveTables, OnlyMoveForwardAndHoldTheirGate) {
    tasks("  load: {sql: 'SELECT 1 AS id, {{ date }} AS day', into: t}");
    ASSERT_THAT(run({"--date", "2024-01-02"}), StartsWith("succeeded"));
    EXPECT_THAT(run({"--date", "2024-01-01"}), StartsWith("skipped"));

    m_project.pipeline("q", R"(connection: db
tasks:
  gate: {check: {table: t, rules: [row_count: {min: 1}]}}
  rewrite: {needs: [gate], sql: 'SELECT 2 AS id, {{ date }} AS day', into: t}
  send: {needs: [rewrite], transfer: {from: t, to: t}}
  copy:
    needs: [rewrite]
    transfer:
      from: {query: "WITH x AS (SELECT id, extract(day FROM day) AS d FROM t) SELECT * FROM x"}
      to: {connection: warehouse, table: t}
      mode: replace)");
    const Json held = m_project.json({"run", "q"});
    EXPECT_THAT(at(held, "/tasks/send/message"), HasSubstr("has changed since its check passed"));
    EXPECT_THAT(at(held, "/tasks/copy/message"), HasSubstr("has changed since its check passed"));

    // As a writer that was killed in mid-switch leaves it.
    sql("ALTER TABLE t SET TBLPROPERTIES ('penstock.written.table' = '2024-01-02 0 unfinished')");
    tasks("  load: {transfer: {from: t, to: t}}");
    EXPECT_THAT(run(), HasSubstr("so it may lack rows"));

    sql("ALTER TABLE t SET TBLPROPERTIES ('penstock.written.table' = '2024-01-02 0 done', "
        "'penstock.written.partition' = '2024-01-02 0 unfinished')");
    EXPECT_THAT(run(), HasSubstr("so it may lack rows"));
    tasks("  load: {sql: SELECT * FROM t, into: derived}");
    EXPECT_THAT(run(), HasSubstr("so it may lack rows"));
}

TEST_F(HiveTables, LeftByAKilledTaskAreDroppedByTheNext) {
    const std::string left = m_database + ".penstock_scratch_0";
    sql("CREATE TABLE " + left + " (v INT)");
    m_project.write(".penstock/hive/db/scratch/" + left, "");
    tasks("  load: {sql: \"SELECT TIMESTAMP_NTZ '2024-01-01 01:02:03' AS v\", into: t}");
    ASSERT_THAT(run(), StartsWith("succeeded"));
    EXPECT_EQ(scratchTables(), "");
    EXPECT_EQ(sql("SELECT * FROM t"), "2024-01-01T01:02:03");
}

} // namespace
} // namespace penstock
