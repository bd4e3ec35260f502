#include "core/model/text.h"
#include "tests/support/results.h"
#include "tests/support/test_project.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace penstock {
namespace {

using testing::HasSubstr;

class History : public testing::Test {
protected:
    static std::string day(int number) { return formatDate(Date(2024, 1, 1) + number); }

    /// The table gets these counts of rows, one a day from day 0, of which every tenth is of the city `bj`.
    void rows(const std::vector<int>& counts) const {
        m_project.ok(
            {"query", fmt::format("CREATE OR REPLACE TABLE t AS SELECT DATE '2024-01-01' + d::INT AS dt, "
                                  "if(i % 10 = 0, 'bj', 'sh') AS city FROM range({}) days(d), "
                                  "unnest(range([{}][d + 1])) rows(i)",
                                  counts.size(), fmt::join(counts, ", "))});
    }

    void gate(const std::string& rule, const std::string& more = "") const {
        m_project.pipeline("p", "max_runs: 1\ntasks: {gate: {check: {table: t, where: 'dt = {{ date }}', " +
                                    more + "rules: [" + rule + "]}}}");
    }

    void backfill(int first, int last) const {
        m_project.call({"backfill", "p", "--from", day(first), "--to", day(last), "--wait"});
    }

    Json run(int number) const {
        return m_project.json({"run", "p", "--date", day(number)}).at("tasks").at("gate").at("rules").at(0);
    }

    /// Oldest first.
    std::string verdicts(Arguments more = {}) const {
        more.insert(more.begin(), {"quality", "p", "gate"});
        std::string text;
        for (const Json days = m_project.json(more); const Json& one : days.as_array()) {
            text.insert(0, at(one, "/verdict") + " ");
        }
        return std::string(trimmed(text));
    }

    TestProject m_project;
};

TEST_F(History, ChangeIsAgainstThePreviousGoodDate) {
    rows({1000, 1010, 990, 1005, 995, 0, 1000, 0, 1200, 1441});
    gate("change: {metric: row_count, max: 20%}");
    backfill(0, 9);
    EXPECT_EQ(verdicts(), "learning pass pass pass pass fail pass fail pass fail");
    EXPECT_EQ(at(run(7), "/message"), "0, down 100% from 1,000 on 2024-01-07, which is above the max of 20%");
}

TEST_F(History, ARerunReplacesItsDateAndSeesOnlyEarlierOnes) {
    rows({100, 100, 100});
    gate("change: {metric: row_count, max: 20%}");
    backfill(0, 2);
    rows({110, 100, 100});
    EXPECT_EQ(at(run(0), "/verdict"), "learning");
    EXPECT_EQ(at(run(1), "/band/expected"), "110");
    const Json days = m_project.json({"quality", "p", "gate"});
    EXPECT_EQ(days.as_array().size(), 3);
    EXPECT_EQ(at(days, "/2/readings/0/numerator") + "/" + at(days, "/2/readings/0/denominator"), "110/1");
}

TEST_F(History, KeepsAFixedLimitForCharts) {
    rows({200});
    gate("null_rate: {column: city, max: 50}");
    run(0);
    EXPECT_EQ(at(m_project.json({"quality", "p", "gate"}), "/0/readings/0/band"), R"({"high":0.25})");
}

TEST_F(History, TryingACheckUsesItAndRecordsNothing) {
    rows({100, 50});
    gate("change: {metric: row_count, max: 20%}");
    run(0);
    EXPECT_EQ(m_project.call({"check", "p", "gate", "--date", day(1)}).status, 1);
    EXPECT_EQ(verdicts(), "learning");
    EXPECT_EQ(m_project.json({"runs", "p"}).as_array().size(), 1);
}

TEST_F(History, AnOutageDoesNotWidenTheBandAndAQuietSaturdayIsLearnt) {
    std::vector<int> counts;
    for (int number = 0; number < 36; ++number) {
        counts.push_back(number % 7 == 5 ? 300 : 1000 + number % 3 * 5);
    }
    counts[7] = 0;
    counts[28] = 100;
    counts[35] = 700;
    rows(counts);
    gate("anomaly: {metric: row_count}");
    backfill(0, 35);
    EXPECT_EQ(verdicts({"-n", "16"}), "learning learning pass pass pass pass pass pass "
                                      "fail pass pass pass pass pass pass fail");
    EXPECT_GT(run(35).at("band").at("low").to_number<double>(), 850);
}

TEST_F(History, AnAcceptedLevelEndsTheBlocking) {
    rows({100, 200, 205});
    gate("change: {metric: row_count, max: 20%}");
    backfill(0, 2);
    EXPECT_EQ(verdicts(), "learning fail fail");
    m_project.ok({"quality", "p", "gate", "--accept", day(1), "--reason", "a new region"});
    backfill(1, 2);
    EXPECT_EQ(verdicts(), "learning pass pass");
    EXPECT_THAT(m_project.ok({"audit"}), HasSubstr("a new region"));
    EXPECT_THAT(m_project.ok({"quality", "p", "gate", "--replay"}), HasSubstr("0 of 3 dates would fail"));
}

TEST_F(History, AcceptingADateLeavesTheRulesThatHeldAlone) {
    rows({100, 200, 200});
    gate("change: {metric: distinct, column: city, max: 0}, change: {metric: row_count, max: 20%}");
    backfill(0, 1);
    m_project.ok({"quality", "p", "gate", "--accept", day(1), "--reason", "growth"});
    EXPECT_EQ(at(run(2), "/message"), "2, the same as 2 on 2024-01-01");
}

TEST_F(History, AGroupThatDiesWhileItIsLearntIsMissed) {
    rows(std::vector(10, 1000));
    m_project.ok({"query", "DELETE FROM t WHERE city = 'bj' AND dt > '2024-01-08'"});
    gate("anomaly: {metric: row_count}", "group_by: city, ");
    backfill(0, 9);
    EXPECT_EQ(verdicts({"-n", "3"}), "learning fail fail");
}

TEST_F(History, AnIncidentIsLeftOutUntilItIsUnmarked) {
    rows({100, 119, 90});
    gate("change: {metric: row_count, max: 20%}");
    backfill(0, 1);
    m_project.ok({"quality", "p", "gate", "--incident", day(1), "--reason", "double load"});
    EXPECT_EQ(at(run(2), "/verdict"), "pass");
    m_project.ok({"quality", "p", "gate", "--unmark", day(1)});
    EXPECT_EQ(at(run(2), "/verdict"), "fail");
}

TEST_F(History, AGroupThatVanishesIsMissed) {
    rows({100, 100, 100});
    m_project.ok({"query", "DELETE FROM t WHERE city = 'bj' AND dt > '2024-01-01'"});
    gate("row_count: {min: 1}", "group_by: city, ");
    run(0);
    EXPECT_EQ(at(run(1), "/message"), "1 of 2 groups [city=bj: 0 rows, below the min of 1]");
    m_project.ok({"quality", "p", "gate", "--accept", day(1), "--reason", "closed"});
    EXPECT_EQ(at(run(2), "/verdict"), "pass");
}

TEST_F(History, ReplaysAChangedLimit) {
    rows({100, 115, 100, 130, 100});
    gate("change: {metric: row_count, max: 20%}");
    backfill(0, 4);
    EXPECT_EQ(verdicts({"--replay"}), verdicts());
    EXPECT_EQ(verdicts({"--rule", "change: {metric: row_count, max: 10%}"}), "learning fail pass fail pass");
    gate("change: {metric: row_count, max: 30%}");
    EXPECT_EQ(verdicts({"--replay"}), "learning pass pass pass pass");
    EXPECT_EQ(verdicts(), "learning pass pass fail pass");
}

} // namespace
} // namespace penstock
