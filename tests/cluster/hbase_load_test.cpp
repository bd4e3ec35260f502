#include "tests/cluster/hbase_test.h"

namespace penstock {
namespace {

class HBaseLoad : public HBaseTest {
protected:
    HBaseLoad() { serveFrom(m_hbase.connection()); }

    RealHBase& m_hbase = sharedHBase();
};

TEST_F(HBaseLoad, GivesTheJavaClientJustTheRowsOwnCells) {
    EXPECT_EQ(load("SELECT range AS id, 'x' AS z, '上海 \"a\"' AS b, 1.50 AS a FROM range(100)"),
              "+100 -0 =0");
    EXPECT_EQ(row("7"), R"({"a":"1.50","b":"上海 \"a\"","z":"x"})");
    EXPECT_EQ(
        load("SELECT range AS id, if(id = 0, NULL, 'y') AS z, if(id = 1, '', NULL) AS b, NULL::INT AS a "
             "FROM range(60)"),
        "+60 -40 =0");
    JsonObject expected{{"1", JsonObject{{"b", ""}, {"z", "y"}}}};
    for (int id = 2; id < 60; ++id) {
        expected[std::to_string(id)] = JsonObject{{"z", "y"}};
    }
    EXPECT_EQ(m_hbase.cells(m_table), expected);
    EXPECT_EQ(row("0"), "{}");
    EXPECT_EQ(row("60"), "none");
}

TEST_F(HBaseLoad, SendsOnlyChangesUntilAnotherClientWrites) {
    EXPECT_EQ(load(rows(100)), "+100 -0 =0");
    EXPECT_EQ(load(rows(100, "if(id = 3, 'b', 'a')")), "+1 -0 =99");
    EXPECT_EQ(load(rows(100)), "+1 -0 =99");

    m_hbase.ask({"put", m_table, "dim", "5", "stray", "x"});
    EXPECT_EQ(load(rows(100)), "+100 -0 =0");
    EXPECT_EQ(row("5"), R"({"v":"a"})");

    m_hbase.ask({"delete", m_table, "dim", "6"});
    EXPECT_EQ(row("6"), "none");
    EXPECT_EQ(load(rows(100)), "+100 -0 =0");
    EXPECT_EQ(load(rows(100)), "+0 -0 =100");

    m_hbase.ask({"truncate", m_table});
    EXPECT_EQ(load(rows(100)), "+100 -0 =0");
}

TEST_F(HBaseLoad, PassesReconciliationWhateverTheOrderOfColumns) {
    m_project.pipeline("p", R"(tasks:
  build: {sql: "SELECT range AS id, 'x' AS z, 2 AS a FROM range(50) r", into: w}
  publish: {needs: [build], transfer: {from: w, to: t}}
  verify: {needs: [publish], check: {table: w, rules: [reconcile: {served: t}]}})");
    EXPECT_EQ(statesOf(m_project.json({"run", "p"})), "build:succeeded publish:succeeded verify:succeeded");
}

TEST_F(HBaseLoad, CreatesTheFamilyAsToldAndRefusesOneThatWouldLoseRows) {
    serveFrom(m_hbase.connection(), "ttl: 1h, versions: 3, compression: gzip, split_keys: ['5', '2']");
    EXPECT_EQ(load(rows(10)), "+10 -0 =0");
    EXPECT_EQ(m_hbase.ask({"describe", m_table, "dim"}),
              must(parseJson(R"({"ttl": 3600, "versions": 3, "compression": "GZ", "scope": 0,
                                 "regions": {"": 2, "2": 3, "5": 5}})")));
    EXPECT_EQ(load(rows(10)), "+0 -0 =10");
    serveFrom(m_hbase.connection(), "ttl: 2h");
    EXPECT_THAT(load(rows(10)),
                HasSubstr(fmt::format("alter '{}', {{NAME => 'dim', TTL => 7200}}", m_table)));
}

TEST_F(HBaseLoad, CompressesItsFilesOrSaysThatTheCodecIsMissing) {
    const std::string text(1000, 'x');
    const auto loadWith = [&](const std::string& codec) {
        m_table = "compressed_" + codec;
        serveFrom(m_hbase.connection(), "compression: " + codec);
        return load(rows(1000, "'" + text + "'"));
    };
    const auto bytesWith = [&](const std::string& codec) {
        EXPECT_EQ(loadWith(codec), "+1000 -0 =0");
        m_hbase.ask({"flush", m_table});
        EXPECT_EQ(row("999"), R"({"v":")" + text + R"("})");
        std::uintmax_t bytes = 0;
        for (const auto& entry : std::filesystem::recursive_directory_iterator(m_hbase.folderOf(m_table))) {
            bytes += entry.path().parent_path().filename() == "dim" ? entry.file_size() : 0;
        }
        return bytes;
    };
    EXPECT_GT(bytesWith("none"), 1'000'000);
    for (const char* codec : {"gzip", "snappy"}) {
        EXPECT_THAT(bytesWith(codec), testing::AllOf(testing::Gt(0), testing::Lt(200'000))) << codec;
    }
    EXPECT_THAT(loadWith("zstd"),
                testing::AllOf(HasSubstr("cannot create compressed_zstd"), HasSubstr("zStandard")));
}

TEST_F(HBaseLoad, ServesAndThenTakesOverATableOfOtherClients) {
    m_hbase.ask({"create", m_table, "dim", "2"});
    m_hbase.ask({"put", m_table, "dim", "1", "old", "x"});
    EXPECT_EQ(row("1"), R"({"old":"x"})");
    EXPECT_EQ(row("2"), "none");
    put(*open(m_hbase.connection()), "1", R"({"old":"x","new":"y"})");
    EXPECT_EQ(row("1"), R"({"new":"y","old":"x"})");
    EXPECT_EQ(load(rows(2)), "+2 -0 =0");
    EXPECT_EQ(row("1"), R"({"v":"a"})");
}

TEST_F(HBaseLoad, MovesRowsWhenTheKeyFormatChanges) {
    EXPECT_EQ(load(rows(2)), "+2 -0 =0");
    serveFrom(m_hbase.connection(), "key_format: salted");
    EXPECT_EQ(load(rows(2)), "+2 -0 =0");
    EXPECT_EQ(load(rows(2)), "+0 -0 =2");
    // The MD5 of "0" starts with cfcd2084, and that of "1" with c4ca4238.
    EXPECT_EQ(toText(m_hbase.cells(m_table)), R"({"c4ca42381":{"v":"a"},"cfcd20840":{"v":"a"}})");
    EXPECT_EQ(row("1"), R"({"v":"a"})");
}

TEST_F(HBaseLoad, SpreadsAMillionSaltedIdsEvenlyAndLosesNoneToAKilledGateway) {
    constexpr int count = 1'000'000;
    serveFrom(m_hbase.connection(), "key_format: salted");
    Process loading(m_project.command(transfer(rows(count), {"--json"})));
    waitUntil("the first rows are written", [&] { return row("1") == R"({"v":"a"})"; });
    m_hbase.killGateway(0);
    EXPECT_EQ(row(std::to_string(count - 1)), "none") << "the load ended before the gateway did";
    const Output output = loading.wait();
    m_hbase.restartGateway(0);
    ASSERT_EQ(output.status, 0) << output;
    EXPECT_THAT(output.err, testing::Not(HasSubstr("replaying")));

    const JsonObject regions = m_hbase.ask({"describe", m_table, "dim"}).at("regions").as_object();
    ASSERT_EQ(regions.size(), 16);
    EXPECT_TRUE(regions.contains("10000000") && regions.contains("f0000000"));
    std::int64_t total = 0;
    for (const auto& [firstKey, held] : regions) {
        EXPECT_NEAR(held.to_number<double>(), count / 16.0, count / 160.0) << firstKey;
        total += held.as_int64();
    }
    EXPECT_EQ(total, count);
}

TEST_F(HBaseLoad, NamesWhatItCannotReachOrHold) {
    EXPECT_THAT(load("SELECT repeat('k', 40000) AS id, 1 AS v"), HasSubstr("longer than the 32,767 bytes"));
    const LoopbackPort closed;
    serveFrom(fmt::format("{{type: hbase, clusters: {{east: ['{}']}}}}", closed.address()));
    const Output output = m_project.call({"get", "t", "1"});
    EXPECT_EQ(output.status, 3);
    EXPECT_THAT(output.err, HasSubstr("cannot reach HBase cluster east through " + closed.address()));
}

} // namespace
} // namespace penstock
