#include "tests/plugins/databases/database_test.h"

namespace penstock {
namespace {

using testing::HasSubstr;

class Checks : public DatabaseTest {
protected:
    // A line for each rule: all that it found, and whether its sample could be taken.
    std::string check(const std::string& connection, const std::string& settings) const {
        m_project.pipeline("p", fmt::format("tasks: {{gate: {{check: {{connection: {}, table: t, {}}}}}}}",
                                            connection, settings));
        const Json task = m_project.json({"check", "p", "gate", "--date", "2024-03-01"});
        std::string lines;
        for (const Json& rule : task.at("rules").as_array()) {
            const Json* sample = rule.as_object().if_contains("sample");
            lines += fmt::format("{} {} {} {}\n", at(rule, "/name"), at(rule, "/verdict"),
                                 at(rule, "/message"), sample != nullptr);
        }
        return lines;
    }
};

TEST_P(Checks, JudgeEveryRuleAsTheWarehouseDoes) {
    m_project.ok({"query", R"(CREATE TABLE t AS FROM (VALUES
        (1, 'a', 0.1::FLOAT, 1.50, DATE '2024-02-29', TIMESTAMP '2024-02-29 23:00:00', '12', '2024-02-29T10:00:00Z', 1709200000),
        (2, 'A', 0.2, 2.25, '2024-03-01', '2024-02-28 01:00:00', '7x', '2024-02-29', 1709100000),
        (2, 'a ', NULL, -1, '2024-02-01', NULL, '1e3', '2024-02-29 20:00:00+09:00', NULL),
        (4, 'b', 0.1, NULL, NULL, '2024-02-01 00:00:00', E'13\n', '2024-02-30', 1),
        (NULL, 'b', 5, 0, '2024-02-29', '2024-02-29 08:00:00', '١٢', '2024-01-01', 2))
        v(id, city, score, amount, day, seen, digits, written, epoch);
        ALTER TABLE t ADD COLUMN instant TIMESTAMPTZ; UPDATE t SET instant = seen;
        CREATE TABLE parent AS FROM (VALUES (1, 'a'), (4, 'b'), (NULL, NULL)) v(id, city))"});
    // With the server's default collation, which for MySQL takes `a`, `A` and `a ` for one.
    m_db.sql(fmt::format(
        "CREATE TABLE t (id INT, city VARCHAR(9), score FLOAT(24), amount DECIMAL(12,2), day DATE, seen {}, "
        "digits TEXT, written TEXT, epoch BIGINT, instant {} NULL); CREATE TABLE parent (id BIGINT, city "
        "VARCHAR(9))",
        m_db.isMysql() ? "DATETIME" : "TIMESTAMP", m_db.isMysql() ? "TIMESTAMP" : "TIMESTAMPTZ"));
    m_project.pipeline("copy",
                       R"(tasks: {copy: {for_each: {t: [t, parent]},
            transfer: {from: "{{ each.t }}", to: {connection: db, table: "{{ each.t }}"}, mode: replace}}})");
    m_project.ok({"run", "copy"});
    const std::string rules = R"(rules: [row_count: {min: 6}, null_rate: {column: id, max: 1%},
        unique: {column: id}, unique: {column: city}, unique: {columns: [id, city]}, unique: {column: epoch},
        range: {column: score, max: 0.1}, range: {column: amount, min: 0, max: 2}, range: {column: city, min: a, max: a},
        range: {column: day, max: 2024-02-29}, range: {column: seen, min: "2024-02-29T01:00:00Z"},
        range: {column: instant, min: "2024-02-29T09:00:00+09:00", max: "{{ date }}"},
        range: {column: digits, max: 100}, range: {column: written, min: "2024-02-29T18:30:00"},
        values: {column: city, in: [a, b]}, values: {column: score, in: [0.1, 5]}, values: {column: day, in: [2024-02-29]},
        pattern: {column: digits, regex: '^\d+$'}, pattern: {column: city, regex: '^[a-z]\b.?$'},
        pattern: {column: city, regex: '(?i)^A'},
        pattern: {column: id, regex: '^[12]$'}, reference: {column: city, table: parent}, reference: {column: id, table: parent},
        reference: {columns: [id, city], table: parent}, freshness: {column: seen, max: 1h},
        freshness: {column: instant, max: 2d},
        freshness: {column: day, max: 1h}, freshness: {column: written, max: 1h},
        freshness: {column: epoch, epoch: seconds, max: 1h},
        schema: {columns: {id: int, city: string, score: float, amount: decimal, day: date,
                           seen: timestamp, instant: timestamptz}},
        sql: {query: "SELECT * FROM t WHERE day < {{ date }};"}, change: {metric: sum, column: amount, max: 5%},
        anomaly: {metric: distinct, column: city}, anomaly: {metric: avg, column: id}, anomaly: {metric: max, column: amount}])";
    for (const std::string more : {"", "group_by: city, ", "where: id = 2, "}) {
        const std::string own = more + rules;
        const std::string expected = check("warehouse", own);
        EXPECT_THAT(expected, testing::Not(HasSubstr(" error ")));
        EXPECT_EQ(check("db", own), expected);
    }
    EXPECT_THAT(
        check("db", "rules: [sql: {query: SELECT absent FROM t}, row_count: {min: 5}, unique: {column: id}]"),
        testing::AllOf(HasSubstr("sql error"), HasSubstr("row_count pass"), HasSubstr("unique of id fail")));
}

TEST_P(Checks, HoldBackTheNewRowsOfASqlTask) {
    m_project.pipeline("p", R"(
params: {v: "1"}
tasks:
  load:
    connection: db
    sql: SELECT CAST({{ params.v }} AS DECIMAL(3)) AS v, true AS flag
    into: t
    check: {rules: [sql: {query: SELECT * FROM t WHERE v > 5}, range: {column: v, max: 7}]})");
    EXPECT_THAT(run({"--param", "v=6"}), failedWith("returned by the query"));
    EXPECT_THAT(run(), succeeded());
    EXPECT_THAT(run({"--param", "v=8"}), failedWith("not at most 7"));
    EXPECT_EQ(m_db.sql("SELECT v FROM t"), "1");
    EXPECT_THAT(run({"--param", "v=2"}), succeeded());
    EXPECT_EQ(m_db.sql("SELECT v FROM t"), "2");
    EXPECT_EQ(stagingTables(), "0");
    EXPECT_THAT(m_project.ok({"profile", "t", "--connection", "db"}),
                HasSubstr("range: {column: v, min: 0}"));
}

TEST_P(Checks, ReconcileValuesWhateverTheirTypes) {
    m_project.ok({"query",
                  "CREATE TABLE t AS SELECT range AS id, range * 0.5 AS amount, range % 2 = 0 AS flag, 'n' "
                  "|| range AS name, "
                  "TIMESTAMPTZ '2024-01-01 00:00:00.5Z' AS seen, DATE '2024-01-01' AS day FROM range(3000)"});
    m_db.sql(fmt::format("CREATE TABLE t (id DECIMAL(9,1), amount DOUBLE PRECISION, flag SMALLINT, name "
                         "VARCHAR(9), seen {0}(3), day {0}, more INT)",
                         m_db.isMysql() ? "DATETIME" : "TIMESTAMP"));
    ASSERT_THAT(load("FROM t"), succeeded());
    const std::string rule = "rules: [reconcile: {connection: db, table: t, key: id}]";
    EXPECT_THAT(check("warehouse", rule), HasSubstr("pass 0 of 3,000 rows"));
    m_db.sql("DELETE FROM t WHERE id < 3; UPDATE t SET name = 'N5' WHERE id = 5; INSERT INTO t (id) VALUES "
             "(-1), (-2)");
    EXPECT_THAT(check("warehouse", rule), HasSubstr("3 missing, 2 extra, 1 different"));
}

ON_EACH_SERVER(Checks);

} // namespace
} // namespace penstock
