#include "tests/support/counting_project.h"

#include <gmock/gmock.h>

namespace penstock {
namespace {

using testing::HasSubstr;
using testing::Not;

class ReconcilingCounters : public testing::Test {
protected:
    void gate(const std::string& rule, const std::string& more = "") const {
        m_project.pipeline("p", "tasks: {gate: {check: {" + more + "rules: [reconcile: {" + rule + "}]}}}");
    }

    Json check(const std::string& rule = "counters: shop", const std::string& more = "",
               const std::string& date = "2020-03-01") const {
        gate(rule, more);
        return m_project.json({"check", "p", "gate", "--date", date});
    }

    std::string mistake(const std::string& rule, const std::string& more = "") const {
        gate(rule, more);
        const Output output = m_project.call({"validate"});
        EXPECT_EQ(output.status, 2);
        return output.out + output.err;
    }

    void count(const std::vector<std::string>& keys) const {
        for (const std::string& key : keys) {
            m_project.log(key, "view", 2, "young", parseInstant("2020-03-01T10:00:00Z").value());
        }
        m_project.count();
    }

    CountingProject m_project;
};

TEST_F(ReconcilingCounters, PassesWithoutATableAndKeepsAHistory) {
    count({"a", "b", "c"});
    gate("counters: shop");
    const Json rule = m_project.json({"run", "p", "--date", "2020-03-01"}).at_pointer("/tasks/gate/rules/0");
    EXPECT_EQ(at(rule, "/verdict"), "pass");
    EXPECT_EQ(at(rule, "/rows"), "3");
    EXPECT_EQ(at(rule, "/bad"), "0");
    EXPECT_THAT(m_project.ok({"quality"}), HasSubstr("events.shop"));
}

TEST_F(ReconcilingCounters, FindsKeysThatWereCountedWithoutBeingArchived) {
    count({"a", "b", "secret"});
    m_project.describe("top: true");
    count({"secret", "d"});
    m_project.describe();

    const Json task = check();
    EXPECT_EQ(at(task, "/state"), "failed");
    EXPECT_THAT(
        at(task, "/message"),
        HasSubstr(
            "2 of 4 keys (50%) not the same in the archive and the store: 0 missing, 1 extra, 1 different"));
    EXPECT_THAT(at(task, "/message"), Not(HasSubstr("secret")));
    EXPECT_THAT(m_project.call({"check", "p", "gate", "--date", "2020-03-01"}).out, HasSubstr("secret"));
    EXPECT_THAT(toText(check("counters: shop", "samples: 0, ")), Not(HasSubstr("secret")));
    EXPECT_EQ(at(check("counters: shop, tolerate: 2"), "/rules/0/verdict"), "pass");
    EXPECT_EQ(at(check("counters: shop, tolerate: 50%"), "/rules/0/verdict"), "pass");
    EXPECT_EQ(at(check("counters: shop, tolerate: 49%, severity: warn"), "/rules/0/verdict"), "warn");

    m_project.ok({"query", "CREATE TABLE t AS SELECT 1 AS v"});
    const Json besideTable = check("counters: shop", "table: t, where: v = 1, group_by: v, ");
    EXPECT_EQ(at(besideTable, "/rules/0/bad"), "2");
    EXPECT_THAT(toText(besideTable), HasSubstr("secret"));

    m_project.ok({"counters", "rebuild", "shop", "--date", "2020-03-01", "--allow", "deletes"});
    EXPECT_EQ(at(check(), "/rules/0/verdict"), "pass");
}

TEST_F(ReconcilingCounters, CountsWithAnEmptyArchiveFail) {
    m_project.describe("top: true");
    count({"a"});
    m_project.describe();
    EXPECT_EQ(at(check(), "/rules/0/verdict"), "fail");
}

TEST_F(ReconcilingCounters, ADayWithoutEventsIsNoData) {
    EXPECT_EQ(at(check(), "/rules/0/verdict"), "no_data");
    count({"a"});
    const Json task = check("counters: shop", "", "2020-03-02");
    EXPECT_EQ(at(task, "/rules/0/verdict"), "no_data");
    EXPECT_EQ(at(task, "/state"), "failed");
    EXPECT_EQ(at(check("counters: shop", "allow_empty: true, ", "2020-03-02"), "/state"), "succeeded");
}

TEST_F(ReconcilingCounters, ValidationNamesWhatDoesNotFit) {
    EXPECT_THAT(mistake("counters: shp"), HasSubstr(R"(there is no counter "shp"; did you mean "shop")"));
    EXPECT_THAT(mistake("counters: shop, table: t, key: id"),
                HasSubstr("one of `served`, `table` and `counters`"));
    EXPECT_THAT(mistake("counters: shop, key: id"), HasSubstr("`key` goes with `table`"));
    EXPECT_THAT(mistake("counters: shop, columns: [a]"), HasSubstr("`columns` does not go with `counters`"));
    EXPECT_THAT(mistake("counters: shop", "where: a = 1, "), HasSubstr("`where` needs a `table`"));
    EXPECT_THAT(mistake("table: t, key: id"), HasSubstr("`table` is missing"));
    m_project.describe("top: true");
    EXPECT_THAT(mistake("counters: shop"), HasSubstr("has no `archive`"));
}

} // namespace
} // namespace penstock
