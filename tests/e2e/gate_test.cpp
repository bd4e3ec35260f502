#include "tests/support/test_project.h"

#include <gmock/gmock.h>

namespace penstock {
namespace {

using testing::HasSubstr;

class Gate : public testing::Test {
protected:
    /// Checks 1,000 rows, of which the first 50 have no `v`.
    Json check(const std::string& settings) {
        m_project.pipeline("p", "defaults: {retries: 1}\ntasks:\n"
                                "  build: {into: t, sql: 'SELECT range AS id, CASE WHEN range >= 50 THEN 1 "
                                "END AS v FROM range(1000)'}\n"
                                "  gate: {needs: build, check: {table: t, " +
                                    settings +
                                    "}}\n"
                                    "  after: {needs: gate, run: 'true'}\n");
        return m_project.json({"run", "p"});
    }

    TestProject m_project;
};

TEST_F(Gate, StopsTheExampleWhenItsDataIsSpoilt) {
    discard(m_project.path() / "penstock.yaml");
    m_project.ok({"init", "--example", "morning"});
    m_project.ok({"run", "morning"});
    const std::string served = m_project.ok({"get", "bi.user_profile", "7_1"});
    EXPECT_THAT(served, HasSubstr("\"spent\""));

    EXPECT_EQ(m_project.call({"run", "morning", "--param", "spoil=yes"}).status, 1);
    EXPECT_EQ(statesOf(m_project.json({"runs", "morning"}).at(0)),
              "visits:succeeded profile:succeeded gate:failed publish:blocked");
    EXPECT_EQ(m_project.ok({"get", "bi.user_profile", "7_1"}), served);
}

TEST_F(Gate, ComparesExactCounts) {
    const Json passed = check("rules: [null_rate: {column: v, max: 5%}, row_count: {min: 1000, max: 1000}]");
    EXPECT_EQ(at(passed, "/state"), "succeeded");
    EXPECT_THAT(
        at(passed, "/tasks/gate/rules/0"),
        HasSubstr(R"({"rule":"null_rate","column":"v","verdict":"pass","rows":1000,"bad":50,"value":0.05,)"));

    const Json failed = check("rules: [null_rate: {column: v, max: 4.9999999%}]");
    EXPECT_EQ(statesOf(failed), "build:succeeded gate:failed after:blocked");
    EXPECT_EQ(at(failed, "/tasks/gate/attempts"), "1");
    EXPECT_EQ(at(failed, "/tasks/gate/message"),
              "t did not pass: null_rate of v: 5% NULL (50 of 1,000 rows), above the max of 4.9999999%");
}

TEST_F(Gate, LetsAWarningThrough) {
    const Json run = check("rules: [row_count: {max: 5, severity: warn}]");
    EXPECT_EQ(at(run, "/tasks/gate/rules/0/verdict") + at(run, "/state"), "warnsucceeded");
}

TEST_F(Gate, BlocksOnNoRowsUnlessAllowed) {
    const std::string settings = "where: id < 0, rules: [null_rate: {column: v, max: 5%}]";
    const Json run = check(settings);
    EXPECT_EQ(at(run, "/tasks/gate/rules/0/verdict") + at(run, "/tasks/after/state"), "no_datablocked");
    EXPECT_EQ(at(check(settings + ", allow_empty: true"), "/state"), "succeeded");
}

TEST_F(Gate, RetriesARuleThatCouldNotBeMeasured) {
    const Json gate =
        check("rules: [null_rate: {column: idd, max: 5%}, row_count: {min: 1}]").at("tasks").at("gate");
    EXPECT_EQ(at(gate, "/rules/0/verdict") + at(gate, "/rules/1/verdict") + at(gate, "/attempts"),
              "errorpass2");
    EXPECT_THAT(at(gate, "/message"), HasSubstr(R"(there is no column "idd"; did you mean "id"?)"));
}

TEST_F(Gate, OnASqlTaskKeepsTheOldTable) {
    m_project.pipeline("p",
                       "params: {n: 5}\ntasks: {build: {into: t, sql: 'FROM range({{ params.n }}::INT)', "
                       "check: {rules: [row_count: {min: 3}]}}}");
    m_project.ok({"run", "p"});
    EXPECT_EQ(at(m_project.json({"run", "p", "--param", "n=2"}), "/tasks/build/message"),
              "the new t did not pass: row_count: 2 rows, below the min of 3");
    EXPECT_EQ(m_project.rows("SELECT count(*) FROM t"), "5");
}

TEST_F(Gate, HoldsWhenTheTableOrFileChangesAfterTheCheck) {
    m_project.settings("sources: {feed: {path: in.csv}}\nserved: {out: {key: id}}");
    m_project.write("in.csv", "id\n1\n");
    m_project.ok({"query", "CREATE TABLE t AS SELECT 1 AS id"});
    const std::string program = m_project.command({}).front();
    for (const auto& [table, change] : {std::pair<std::string, std::string>{"feed", "'echo 2 >> in.csv'"},
                                        {"t", "['" + program + "', query, 'INSERT INTO t VALUES (2)']"}}) {
        m_project.pipeline(
            "p", fmt::format("tasks:\n  gate: {{check: {{table: {0}, rules: [row_count: {{max: 1}}]}}}}\n"
                             "  meddle: {{needs: gate, run: {1}}}\n"
                             "  out: {{needs: meddle, transfer: {{from: {0}, to: out}}}}\n",
                             table, change));
        EXPECT_THAT(at(m_project.json({"run", "p"}), "/tasks/out/message"),
                    HasSubstr("has changed since its check passed"));
        EXPECT_EQ(m_project.call({"get", "out", "1"}).status, 1);
    }
}

} // namespace
} // namespace penstock
