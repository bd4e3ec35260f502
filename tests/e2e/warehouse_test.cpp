#include "core/model/text.h"
#include "tests/support/test_project.h"

#include <gmock/gmock.h>

#include <future>

namespace penstock {
namespace {

using testing::HasSubstr;

class Warehouse : public testing::Test {
protected:
    Json runFor(const std::string& date) { return m_project.json({"run", "p", "--date", date}); }

    TestProject m_project;
};

TEST_F(Warehouse, ReplacesOnePartitionAtATime) {
    m_project.pipeline("p", "params: {v: a}\ntasks: {t: {sql: 'SELECT {{ params.v }} AS v', into: ods.t, "
                            "partition: {dt: '{{ date }}', code: '007'}}}");
    runFor("2024-01-02");
    runFor("2024-01-01");
    m_project.ok({"run", "p", "--date", "2024-01-02", "--param", "v=b"});
    EXPECT_EQ(m_project.rows("SELECT *, typeof(dt) FROM ods.t ORDER BY dt"),
              "a,2024-01-01,007,DATE\nb,2024-01-02,007,DATE");
    EXPECT_TRUE(m_project.has("warehouse/ods/t/dt=2024-01-01/code=007"));
}

TEST_F(Warehouse, OpensOnlyThePartitionsThatAQueryNeeds) {
    m_project.pipeline("p", "tasks: {t: {sql: SELECT 1 AS v, into: t, partition: {dt: '{{ date }}'}}}");
    for (const char* date : {"2024-01-01", "2024-01-02", "2024-01-03"}) {
        runFor(date);
    }
    EXPECT_THAT(m_project.rows("EXPLAIN ANALYZE FROM t WHERE dt = DATE '2024-01-02'"),
                HasSubstr("Total Files Read: 1"));
}

TEST_F(Warehouse, RefusesRowsOfAnotherPartition) {
    m_project.pipeline("p",
                       "tasks: {t: {into: t, partition: {dt: '{{ date }}'}, sql: \"FROM (SELECT range AS v, "
                       "DATE '2024-01-01' + range::INT AS dt FROM range(3)) WHERE v % 2 = 1\"}}");
    EXPECT_EQ(at(runFor("2024-01-02"), "/state"), "succeeded");
    EXPECT_THAT(at(runFor("2024-01-03"), "/tasks/t/message"),
                HasSubstr("for partition dt=2024-01-03, and one has dt = 2024-01-02"));
    EXPECT_EQ(m_project.rows("FROM t"), "1,2024-01-02");
}

TEST_F(Warehouse, SkipsAnOlderDateAndWhatNeedsIt) {
    m_project.pipeline(
        "p", "tasks:\n  step: {sql: 'SELECT {{ date }} AS d', into: tmp.step}\n"
             "  whole: {needs: step, sql: FROM tmp.step, into: whole}\n"
             "  after: {needs: whole, run: 'true'}\n"
             "  part: {needs: step, sql: FROM tmp.step, into: part, partition: {dt: '{{ date }}'}}\n");
    runFor("2024-01-02");
    const Json older = runFor("2024-01-01");
    EXPECT_EQ(statesOf(older), "step:succeeded whole:skipped after:skipped part:succeeded");
    EXPECT_THAT(at(older, "/tasks/whole/message"), HasSubstr("2024-01-02"));
    EXPECT_EQ(m_project.rows("SELECT (FROM whole), (SELECT count(*) FROM part)"), "2024-01-02,2");
    EXPECT_FALSE(m_project.has("warehouse/tmp"));

    m_project.ok({"run", "p", "--date", "2024-01-01", "--allow", "older"});
    EXPECT_EQ(m_project.rows("FROM whole"), "2024-01-01");
    EXPECT_EQ(m_project.call({"run", "p", "--date", "2999-01-01"}).status, 2);
}

TEST_F(Warehouse, ShowsAQueryOneWholeVersionWhileItIsReplaced) {
    m_project.pipeline(
        "p",
        "params: {n: 0}\ntasks: {t: {into: t, sql: 'SELECT {{ params.n }} AS n, range FROM range(300000)'}}");
    m_project.ok({"run", "p"});
    auto writer = std::async(std::launch::async, [&] {
        for (int n = 1; n <= 25; ++n) {
            m_project.ok({"run", "p", "--param", fmt::format("n={}", n)});
        }
    });
    std::set<std::string> versions;
    while (writer.wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
        const std::string seen =
            m_project.rows("SELECT count(*), min(a.n) = max(b.n), min(a.n) FROM t a JOIN t b USING (range)");
        ASSERT_THAT(seen, testing::StartsWith("300000,true,"));
        versions.insert(seen);
    }
    writer.get();
    EXPECT_GT(versions.size(), 2);
}

TEST_F(Warehouse, KeepsTheOldTableWhenTheNewOneFails) {
    m_project.ok({"query", "CREATE TABLE t AS SELECT 1 AS v"});
    const auto failure = [&](const std::string& sql, const ProcessOptions& options = {}) {
        m_project.pipeline("p", "tasks: {t: {into: t, sql: \"" + sql + "\"}}");
        const std::string message = at(m_project.json({"run", "p"}, options), "/tasks/t/message");
        EXPECT_EQ(m_project.rows("FROM t"), "1");
        return message;
    };
    EXPECT_THAT(failure("SELECT md5(range::VARCHAR) FROM range(500000)", {.largestFile = 1 << 20}),
                HasSubstr("File too large"));
    EXPECT_THAT(failure("SELECT CASE WHEN range = 400000 THEN error('late') END FROM range(500000)"),
                HasSubstr("late"));
    EXPECT_THAT(failure("SELECT w FROM t"), HasSubstr("column \"w\" not found"));
    EXPECT_EQ(failure("FROM tt"), R"(there is no table or source "tt"; did you mean "t"?)");
    EXPECT_THAT(failure("SELECT 1 AS a, 2 AS A"), HasSubstr("two columns are named"));
    EXPECT_THAT(failure("SELECT INTERVAL 1 MICROSECOND AS i"),
                HasSubstr("interval that Parquet cannot keep"));
    m_project.settings("sources: {raw.gone: {path: gone.csv}}");
    EXPECT_THAT(failure("FROM raw.gone"), HasSubstr("gone.csv"));
}

TEST_F(Warehouse, LosesNoRowOfANestedUnion) {
    m_project.settings("connections: {warehouse: {type: warehouse, threads: 4}}");
    m_project.ok(
        {"query", "CREATE TABLE a AS SELECT 1; CREATE TABLE b AS SELECT 2; CREATE TABLE c AS SELECT 3"});
    EXPECT_EQ(m_project.rows("FROM a UNION ALL (FROM b UNION ALL FROM c)"), "1\n2\n3");
    const std::string view = "CREATE VIEW v AS FROM b UNION ALL FROM c; ";
    EXPECT_EQ(m_project.rows(view + "FROM a UNION ALL FROM v"), "1\n2\n3");
    EXPECT_EQ(m_project.rows(view + "FROM a UNION ALL FROM v; SELECT current_setting('threads') FROM v"),
              "4\n4");
}

TEST_F(Warehouse, KeepsWideSumsExact) {
    m_project.pipeline("p", "tasks: {t: {into: t, sql: 'SELECT sum(9007199254740993) AS s, "
                            "[sum(9007199254740993)] AS l FROM range(3)'}}");
    m_project.ok({"run", "p"});
    EXPECT_EQ(m_project.ok({"query", "FROM t", "--json"}),
              R"({"s":27021597764222979,"l":[27021597764222979]})");
}

TEST_F(Warehouse, KeepsWhatStatementsWrite) {
    m_project.ok(
        {"query",
         "CREATE SCHEMA s; CREATE TABLE s.t (id INT, v TEXT); INSERT INTO s.t VALUES (1, 'a'), (2, 'b')"});
    m_project.ok({"query", "UPDATE s.t SET v = NULL WHERE id = 1; ALTER TABLE s.t RENAME TO u"});
    EXPECT_EQ(m_project.call({"query", "DELETE FROM s.u; SELECT error('undo')"}).status, 1);
    m_project.ok({"query", "COPY s.u TO 'out.csv'"});
    EXPECT_EQ(m_project.read("out.csv"), "id,v\n1,\n2,b\n");
    m_project.ok({"query", "DROP TABLE s.u"});
    EXPECT_EQ(m_project.call({"query", "FROM s.u"}).status, 2);
    EXPECT_FALSE(m_project.has("warehouse/s/t") || m_project.has("warehouse/s/u"));
}

TEST_F(Warehouse, WarnsOfARowOfNothingButDelimiters) {
    m_project.settings("sources: {t: {path: in.csv}}");
    m_project.write("in.csv", "a,b\n1,\n,\r\n2,3\n");
    const Output output = m_project.call({"query", "SELECT count(*) AS n FROM t", "--json"});
    EXPECT_EQ(output.out, "{\"n\":2}\n");
    EXPECT_THAT(output.err, HasSubstr("in.csv:3: this row has only delimiters"));
}

TEST_F(Warehouse, WarnsOfATitleThatItPassesOver) {
    m_project.settings("sources: {t: {path: in.csv}}");
    m_project.write("in.csv", "Staff\n\nid,name\n1,Ann\n");
    EXPECT_THAT(m_project.call({"query", "FROM t"}).err,
                HasSubstr("in.csv: the header is taken to be line 3"));
}

TEST_F(Warehouse, PrintsEachFormat) {
    const std::string sql = "SELECT 1.50 AS n, NULL::INT AS nothing, '' AS e, 'a,\"b' AS s";
    EXPECT_EQ(m_project.ok({"query", sql}), "   n  nothing  e  s\n1.50     NULL     a,\"b");
    EXPECT_EQ(m_project.rows(sql), R"(1.50,,"","a,""b")");
    EXPECT_EQ(m_project.ok({"query", sql, "--format", "jsonl"}),
              R"({"n":1.50,"nothing":null,"e":"","s":"a,\"b"})");
    EXPECT_EQ(m_project.rows("SELECT 1::VARIANT, 'POINT (1 2)'::GEOMETRY"), "1,POINT (1 2)");
    EXPECT_EQ(m_project.rows("PIVOT (SELECT 'x' AS k, 2 AS v) ON k USING sum(v)"), "2");
}

TEST_F(Warehouse, TakesParametersAsDataOnly) {
    m_project.ok({"query", "CREATE TABLE x AS SELECT 1"});
    m_project.pipeline("p", R"(params: {v: }
tasks:
  sql: {into: t, sql: "SELECT {{ params.v }} AS bare, '<{{ params.v }}>' AS inside, 1 AS {{ params.v | ident }}"}
  part: {into: parts, sql: SELECT 1 AS one, partition: {k: "{{ params.v }}"}}
  shell: {run: 'printf "%s|%s" "$PENSTOCK_PARAM_V" "$E" > shell.txt', env: {E: "{{ params.v }}"}}
  argv: {run: [sh, -c, 'printf %s "$0" > argv.txt', "{{ params.v }}"]}
)");
    for (const std::string value : {"'; DROP TABLE x; --", "$(touch marker)", "{{ date }}", "\\'\"\n/../*"}) {
        m_project.ok({"run", "p", "--param", "v=" + value});
        EXPECT_EQ(m_project.json({"query", "FROM t"}),
                  Json({{"bare", value}, {"inside", "<" + value + ">"}, {value, 1}}));
        EXPECT_EQ(
            m_project.rows("SELECT count(*) FROM parts WHERE k = '" + replaceAll(value, "'", "''") + "'"),
            "1");
        EXPECT_EQ(m_project.read("shell.txt"), fmt::format("{0}|{0}", value));
        EXPECT_EQ(m_project.read("argv.txt"), value);
    }
    EXPECT_EQ(m_project.rows("FROM x"), "1");
    EXPECT_FALSE(m_project.has("marker"));
}

TEST_F(Warehouse, TakesNoTimeZoneOrLocaleFromTheHost) {
    m_project.settings("timezone: Asia/Shanghai\nserved: {t: {key: id}}");
    m_project.pipeline("p", "tasks: {t: {transfer: {to: t, from: {query: \"SELECT 1 AS id, 1234.5::DOUBLE AS "
                            "n, {{ slot }} AS slot, "
                            "'2024-01-01 20:00:00Z'::TIMESTAMPTZ::DATE AS d, year({{ slot }}) AS y, {{ date "
                            "| %a %b }} AS words\"}}}}");
    for (const auto& [zone, locale] :
         {std::pair{"UTC", "C"}, {"America/Los_Angeles", "de_DE.UTF-8"}, {"Asia/Bangkok", "th_TH"}}) {
        m_project.ok({"run", "p", "--date", "2024-03-01"},
                     {.environment = {{"TZ", zone}, {"LC_ALL", locale}}});
        EXPECT_EQ(
            m_project.ok({"get", "t", "1"}),
            R"({"n":"1234.5","slot":"2024-02-29T16:00:00Z","d":"2024-01-02","y":"2024","words":"Fri Mar"})");
    }
}

} // namespace
} // namespace penstock
