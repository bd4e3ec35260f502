#include "tests/plugins/transfer/transfer_test.h"

#include <csignal>

namespace penstock {
namespace {

// The tables are much larger than the sample that is read back, which would otherwise hide a wrong
// comparison.
class Incremental : public TransferTest {
protected:
    Incremental() { serve(m_redis.connection()); }

    RealRedis m_redis;
};

TEST_F(Incremental, SendsOnlyWhatChanged) {
    for (const std::string& store : {m_redis.connection(), std::string("embedded")}) {
        serve(store);
        EXPECT_EQ(load(rows(20'000)), "+20000 -0 =0");
        EXPECT_EQ(load(rows(20'000) + " ORDER BY hash(id)"), "+0 -0 =20000");
        const std::string next =
            rows(20'001, "CASE range WHEN 5 THEN 'b' WHEN 6 THEN NULL WHEN 7 THEN '' ELSE 'a' END") +
            " WHERE id <> 9";
        EXPECT_EQ(load(next), "+4 -1 =19996");
        EXPECT_EQ(row("5") + row("6") + row("7") + row("9") + row("20000"),
                  R"({"v":"b"}{}{"v":""}none{"v":"a"})");
        EXPECT_EQ(load(next, {"--full"}), "+20000 -0 =0");
    }
}

TEST_F(Incremental, LeavesTheStoreAloneWhenNothingChanged) {
    load(rows(100));
    const auto writes = [&] {
        return m_redis.cli({"EVAL", "return redis.call('INFO'):match('changes_since_last_save:%d+')", "0"});
    };
    const std::string before = writes();
    EXPECT_EQ(load(rows(100)), "+0 -0 =100");
    EXPECT_EQ(writes(), before);
    EXPECT_EQ(before, "changes_since_last_save:100");
}

TEST_F(Incremental, TellsApartValuesWhoseBytesOrNeighboursAreAlike) {
    for (const char* values :
         {"100::DECIMAL(9, 0) AS a, '' AS b", "1.00::DECIMAL(9, 2) AS a, '' AS b", "1 AS a, '' AS b",
          "DATE '1970-01-02' AS a, '' AS b", "0.0::DOUBLE AS a, '' AS b", "'-0.0'::DOUBLE AS a, '' AS b",
          "'x' AS a, '' AS b", "'' AS a, 'x' AS b", "NULL::TEXT AS a, 'x' AS b", "'x' AS a, NULL::TEXT AS b",
          "'x'::BLOB AS a, NULL::TEXT AS b", "[1] AS a, true AS b", "[2] AS a, true AS b"}) {
        const std::string sql = fmt::format("SELECT 1 AS id, {}", values);
        EXPECT_EQ(load(sql, {"--dry-run"}), "+1 -0 =0") << values;
        load(sql);
        EXPECT_EQ(load(sql), "+0 -0 =1") << values;
    }
}

TEST_F(Incremental, ReadsTheSourceAgainWhenTooManyRowsChangedToHold) {
    load(rows(1500));
    EXPECT_EQ(load(rows(1500, "if(range < 1400, repeat('b', 100000), 'a')")), "+1400 -0 =100");
    EXPECT_EQ(m_redis.cli({"STRLEN", "t.dim:1399"}), "100008");
}

TEST_F(Incremental, UndoesALoadThatDiedHalfway) {
    for (const char* format : {"key_format: plain", "key_format: murmur"}) {
        serve(m_redis.connection(), format);
        load(rows(20'000));
        Process doomed(m_project.command(
            transfer(rows(25'000, "'b'") + " ORDER BY id % 20000, id", {"--rate", "100/s"})));
        waitUntil("it has written", [&] { return keyCount(m_redis) > 20'000; });
        doomed.signal(SIGKILL);
        doomed.wait();
        EXPECT_THAT(load(rows(20'000)), testing::MatchesRegex(R"(\+20000 -[1-9][0-9]* =0)"));
        EXPECT_EQ(row("0") + row("20000"), R"({"v":"a"}none)");
        EXPECT_EQ(keyCount(m_redis), 20'000);
    }
}

TEST_F(Incremental, RefillsAStoreThatWasFlushedRestartedOrReplaced) {
    load(rows(20'000));
    m_redis.cli({"FLUSHALL"});
    EXPECT_EQ(load(rows(20'000)), "+20000 -0 =0");
    m_redis.stop();
    m_redis.start();
    EXPECT_EQ(load(rows(20'000)), "+20000 -0 =0");
    const RealRedis other;
    serve(other.connection());
    EXPECT_EQ(load(rows(20'000)), "+20000 -0 =0");

    serve("embedded");
    load(rows(20'000));
    discard(m_project.path() / ".penstock/store");
    EXPECT_EQ(load(rows(20'000)), "+20000 -0 =0");
}

TEST_F(Incremental, ReplaysALoadDuringWhichTheStoreWasFlushed) {
    Process loading(m_project.command(transfer(rows(4000), {"--rate", "2000/s"})));
    waitUntil("it has written", [&] { return keyCount(m_redis) > 0; });
    m_redis.cli({"FLUSHALL"});
    const Output output = loading.wait();
    EXPECT_THAT(output.err, HasSubstr("flushed, restarted or replaced during the load; replaying"));
    EXPECT_EQ(output.status, 0);
    EXPECT_EQ(keyCount(m_redis), 4000);
}

TEST_F(Incremental, MendsSingleKeysThatCameOrWent) {
    load(rows(20'000));
    m_redis.cli({"DEL", "t.dim:77"});
    m_redis.cli({"SET", "t.dim:stray", "{}"});
    EXPECT_EQ(load(rows(20'000)), "+1 -1 =19999");
    EXPECT_EQ(row("77") + row("stray"), R"({"v":"a"}none)");
}

TEST_F(Incremental, ResendsEvictedRows) {
    for (const char* format : {"key_format: plain", "key_format: murmur"}) {
        serve(m_redis.connection(), format);
        const std::string sql = rows(20'000, "repeat('x', 200)");
        load(sql);
        m_redis.cli({"CONFIG", "SET", "maxmemory-policy", "allkeys-random", "maxmemory", "5mb"});
        waitUntil("keys are evicted", [&] { return keyCount(m_redis) < 20'000; });
        m_redis.cli({"CONFIG", "SET", "maxmemory", "0"});
        const int left = keyCount(m_redis);
        EXPECT_EQ(load(sql), fmt::format("+{} -0 ={}", 20'000 - left, left));
        EXPECT_EQ(keyCount(m_redis), 20'000);
    }
}

TEST_F(Incremental, FailsALoadThatEvictsItsOwnRows) {
    m_redis.cli({"CONFIG", "SET", "maxmemory-policy", "allkeys-random", "maxmemory", "20mb"});
    EXPECT_THAT(load(rows(50'000, "repeat('x', 500)")), HasSubstr("t did not fit in s"));
}

TEST_F(Incremental, ResendsAllWhenARowReadBackIsWrong) {
    load(rows(10));
    m_redis.cli({"SET", "t.dim:3", "{}"});
    EXPECT_EQ(load(rows(10)), "+10 -0 =0");
    EXPECT_EQ(row("3"), R"({"v":"a"})");
}

TEST_F(Incremental, ResendsAllWhenColumnsOrSettingsChange) {
    load(rows(3));
    const std::string renamed = "SELECT range AS id, 'a' AS w FROM range(3)";
    EXPECT_EQ(load(renamed, {"--dry-run"}), "+3 -0 =0");
    serve(m_redis.connection(), "ttl: 1h");
    EXPECT_EQ(load(rows(3)), "+3 -0 =0");
    EXPECT_GT(std::stoi(m_redis.cli({"TTL", "t.dim:1"})), 3000);
    serve(m_redis.connection());
    EXPECT_EQ(load(rows(3)), "+3 -0 =0");
    EXPECT_EQ(m_redis.cli({"TTL", "t.dim:1"}), "-1");
}

TEST_F(Incremental, RenewsTheTtlOfUnchangedRows) {
    serve(m_redis.connection(), "ttl: 1h");
    load(rows(3));
    m_redis.cli({"EXPIRE", "t.dim:1", "100"});
    EXPECT_EQ(load(rows(3)), "+0 -0 =3");
    EXPECT_GT(std::stoi(m_redis.cli({"TTL", "t.dim:1"})), 3000);
}

TEST_F(Incremental, ResendsRowsThatExpiredUnnoticed) {
    const RealRedis redis({"--enable-debug-command", "local"});
    redis.cli({"DEBUG", "SET-ACTIVE-EXPIRE", "0"});
    serve(redis.connection(), "ttl: 1h");
    load(rows(20'000));
    redis.cli({"PEXPIRE", "t.dim:1", "1"});
    EXPECT_EQ(load(rows(20'000)), "+20000 -0 =0");
    EXPECT_EQ(row("1"), R"({"v":"a"})");
}

TEST_F(Incremental, DoesNotCompareAcrossAnUpsert) {
    load(rows(20'000));
    EXPECT_EQ(load("SELECT unnest([1, -1]) AS id, 'b' AS v", {"--mode", "upsert"}), "+2 -0 =0");
    EXPECT_EQ(load(rows(20'000)), "+20000 -1 =0");
}

TEST_F(Incremental, DoesNotTrustDamagedRecords) {
    load(rows(100));
    for (const char* extension : {".hashes", ".keys"}) {
        const Path file = records(extension).at(0);
        std::string bytes = must(readFile(file));
        bytes.at(50) ^= 1;
        must(writeFile(file, bytes));
        EXPECT_EQ(load(rows(100)), "+100 -0 =0");
        std::filesystem::resize_file(records(extension).at(0), bytes.size() - 24);
        EXPECT_EQ(load(rows(100)), "+100 -0 =0");
        EXPECT_EQ(records(extension).size(), 1U);
    }
}

TEST_F(Incremental, DoesNotTrustARestoredBackup) {
    m_project.pipeline(
        "p", fmt::format("tasks: {{out: {{transfer: {{to: t, from: {{query: \"{}\"}}}}}}}}", rows(20'000)));
    m_project.ok({"run", "p"});
    m_project.ok({"backup", "copy"});
    load(rows(20'000, "if(range = 1, 'b', 'a')"));
    discard(m_project.path() / ".penstock");
    std::filesystem::rename(m_project.path() / "copy", m_project.path() / ".penstock");
    EXPECT_EQ(load(rows(20'000)), "+20000 -0 =0");
}

TEST_F(Incremental, TakesFullInAPipelineRun) {
    m_project.pipeline(
        "p", fmt::format("tasks: {{out: {{transfer: {{to: t, from: {{query: \"{}\"}}}}}}}}", rows(3)));
    m_project.ok({"run", "p"});
    EXPECT_EQ(at(m_project.json({"run", "p"}), "/tasks/out/transfer/unchanged"), "3");
    EXPECT_EQ(at(m_project.json({"run", "p", "--full"}), "/tasks/out/transfer/written"), "3");
}

} // namespace
} // namespace penstock
