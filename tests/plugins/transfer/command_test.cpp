#include "tests/plugins/transfer/transfer_test.h"

#include <pty.h>

namespace penstock {
namespace {

class TransferCommand : public TransferTest {
protected:
    TransferCommand() { serve("embedded"); }
};

TEST_F(TransferCommand, CountsWithoutWritingInADryRun) {
    m_project.write("in.csv", "id,v\n1,a\n2,a\n3,a\n");
    EXPECT_EQ(m_project.ok({"transfer", "raw.t", "t", "--dry-run"}), "would write 3 rows to t");
    EXPECT_EQ(row("1"), "none");
    EXPECT_EQ(m_project.ok({"transfer", "raw.t", "t", "--date", "2024-01-01"}), "wrote 3 rows to t");
    m_project.write("in.csv", "id,v\n1,a\n2,b\n");
    EXPECT_EQ(m_project.ok({"transfer", "raw.t", "t", "--dry-run"}),
              "would write 1 row to t, and delete 1; 1 unchanged");
    EXPECT_EQ(row("2") + row("3"), R"({"v":"a"}{"v":"a"})");
    EXPECT_EQ(m_project.ok({"transfer", "raw.t", "t", "--date", "2024-01-02"}),
              "wrote 1 row to t, and deleted 1; 1 unchanged");
}

TEST_F(TransferCommand, AppliesEachGuardUntilItIsLifted) {
    load(rows(10), {"--date", "2024-01-02"});
    EXPECT_THAT(load(rows(10), {"--date", "2024-01-01"}), HasSubstr("--allow older"));
    EXPECT_THAT(m_project.call(transfer(rows(10), {"--date", "2999-01-01"})).err,
                HasSubstr("--allow future"));
    EXPECT_THAT(load(rows(0), {"--allow", "deletes"}), HasSubstr("--allow empty"));
    EXPECT_THAT(load(rows(4), {"--allow", "empty", "--dry-run"}), HasSubstr("would delete 6 of the 10 rows"));
    EXPECT_THAT(load(rows(8), {"--max-delete", "1"}), HasSubstr("above the max_delete of 1"));
    EXPECT_EQ(load(rows(4), {"--allow", "deletes", "--allow", "older", "--date", "2024-01-01"}), "+0 -6 =4");
}

TEST_F(TransferCommand, KeepsToleratedRowsWithTheirReason) {
    const std::string sql = "SELECT nullif(range, 7) AS id, 'row ' || range AS v FROM range(100)";
    EXPECT_THAT(load(sql, {"--tolerate", "0.5%"}),
                HasSubstr("1 row with a NULL key (id), above the tolerate of 0.5%, so nothing was written"));
    m_project.ok(transfer(sql, {"--tolerate", "1%", "--dry-run"}));
    EXPECT_FALSE(m_project.has(".penstock/rejects"));

    const Json result = m_project.json(transfer(sql, {"--tolerate", "1%"}));
    EXPECT_EQ(at(result, "/transfer"), R"({"read":100,"written":99,"deleted":0,"unchanged":0,"rejected":1})");
    const std::string message = at(result, "/message");
    EXPECT_EQ(m_project.read(message.substr(message.find(".penstock"))),
              R"({"format":1,"reason":"its key is NULL","number":8,"row":{"id":null,"v":"row 7"}})"
              "\n");
    EXPECT_THAT(load("SELECT 1 AS id FROM range(2)", {"--tolerate", "100%"}), HasSubstr("1 duplicate key"));
    EXPECT_THAT(load("SELECT NULL::INT AS id", {"--tolerate", "100%"}),
                HasSubstr("no row that can be written"));
}

TEST_F(TransferCommand, NamesMistakesInTheCall) {
    const std::vector<std::pair<Arguments, std::string>> cases{
        {{"transfer"}, "transfer takes FROM [TO]"},
        {{"transfer", "raw.t", "tt"}, R"(did you mean "t"?)"},
        {transfer("SELECT 1", {"--rate", "fast"}), R"(rate: "fast" is not a rate)"},
        {transfer("SELECT 1", {"--max-latency", "1x"}), "nor a multiple above 1"},
        {transfer("SELECT 1", {"--mode", "merge"}), "mode: "},
        {transfer("SELECT 1", {"--allow", "all"}), "--allow cannot be"}};
    for (const auto& [call, message] : cases) {
        const Output output = m_project.call(call);
        EXPECT_EQ(output.status, 2);
        EXPECT_THAT(output.err, HasSubstr(message));
    }
}

TEST_F(TransferCommand, FillsTemplatesAndDrawsABarOnATerminal) {
    std::array<int, 2> ends{};
    ASSERT_EQ(::openpty(ends.data(), &ends[1], nullptr, nullptr, nullptr), 0);
    const Descriptor screen(ends[0]);
    const Descriptor terminal(ends[1]);
    m_project.ok(transfer(rows(100, "{{ params.word }}"), {"--param", "word=it's", "--rate", "200/s"}),
                 {.environment = {{"TERM", "xterm"}}, .errorDescriptor = terminal.get()});
    std::string shown(4096, '\0');
    ASSERT_GT(::read(screen.get(), shown.data(), shown.size()), 0);
    EXPECT_THAT(shown, testing::ContainsRegex(R"(\[#* *\] +[0-9]+%  wrote [0-9]+ of 100 rows)"));
    EXPECT_EQ(row("1"), R"({"v":"it's"})");
}

} // namespace
} // namespace penstock
