#include "tests/support/real_redis.h"
#include "tests/support/test_project.h"

#include <gmock/gmock.h>

namespace penstock {
namespace {

using testing::HasSubstr;

class Reconcile : public testing::Test {
protected:
    Reconcile() {
        m_project.ok({"query", "CREATE TABLE t AS SELECT range AS id, range % 2 AS part, 'v' || range AS v, "
                               "NULL::INT AS n FROM range(5000)"});
    }

    Json check(const std::string& rule, const std::string& more = "") const {
        m_project.pipeline("p", "tasks: {gate: {check: {table: t, " + more + "rules: [reconcile: {" + rule +
                                    "}]}}}");
        return m_project.json({"check", "p", "gate"}).at("rules").at(0);
    }

    TestProject m_project;
};

TEST_F(Reconcile, FindsEachKindOfDifferenceInAServedTable) {
    const RealRedis redis;
    m_project.settings("connections: {r: " + redis.connection() +
                       "}\nserved: {s: {store: r, key: [id, part]}}");
    m_project.pipeline("load", "tasks: {load: {transfer: {from: t, to: s}}}");
    m_project.ok({"run", "load"});
    redis.cli({"SET", "s.dim:4_0", R"({ "v": "v4" })"});
    EXPECT_EQ(at(check("served: s"), "/verdict"), "pass");

    redis.cli({"DEL", "s.dim:1_1"});
    redis.cli(
        {"MSET", "s.dim:9_9", "{}", "s.dim:2_0", R"({"v":"x"})", "s.dim:3_1", R"({"v":"v3","old":"1"})"});
    const Json found = check("served: s");
    EXPECT_EQ(at(found, "/verdict"), "fail");
    EXPECT_EQ(at(found, "/message"),
              "4 of 5,001 rows (0.08%) not the same in s: 1 missing, 1 extra, 2 different");
    EXPECT_THAT(at(found, "/sample"),
                testing::AllOf(HasSubstr("1_1"), HasSubstr("9_9"), HasSubstr("v2"), HasSubstr("old")));
    EXPECT_EQ(at(check("served: s, columns: [v], tolerate: 3"), "/verdict"), "pass");
    EXPECT_FALSE(check("served: s", "samples: 0, ").as_object().contains("sample"));
}

TEST_F(Reconcile, FindsEachKindOfDifferenceInAnotherTable) {
    m_project.ok({"query", "CREATE TABLE u AS FROM t"});
    EXPECT_EQ(at(check("table: u, key: id"), "/verdict"), "pass");
    m_project.ok({"query", "DELETE FROM u WHERE id = 4001; UPDATE u SET n = 0 WHERE id = 77; INSERT INTO u "
                           "FROM t WHERE id = 333"});
    const Json found = check("table: u, key: id");
    EXPECT_THAT(at(found, "/message"), HasSubstr("1 missing, 1 extra, 1 different"));
    EXPECT_THAT(at(found, "/sample"), testing::AllOf(HasSubstr("4001"), HasSubstr("333"), HasSubstr("77")));
    EXPECT_THAT(m_project.call({"check", "p", "gate"}).out, HasSubstr("4001"));
    EXPECT_EQ(at(check("table: u, key: id", "where: part = 0, "), "/verdict"), "pass");
    EXPECT_THAT(at(check("table: u, key: id, where: part = 0", "where: id < 0, "), "/message"),
                HasSubstr("2,500 extra"));
    EXPECT_THAT(at(check("table: u, key: part"), "/message"), HasSubstr("not unique in part"));
    m_project.ok({"query", "ALTER TABLE u DROP COLUMN n"});
    EXPECT_EQ(at(check("table: u, key: id"), "/verdict"), "error");
    EXPECT_EQ(at(check("table: u, key: id, columns: v"), "/bad"), "2");
}

} // namespace
} // namespace penstock
