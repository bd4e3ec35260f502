#include "tests/plugins/transfer/transfer_test.h"

#include <csignal>

namespace penstock {
namespace {

using namespace std::chrono_literals;

class Pacing : public TransferTest {
protected:
    Pacing() { serve(m_redis.connection()); }

    /// Only ever held to a least time, which no machine is too slow for.
    std::chrono::milliseconds timeOf(const std::string& sql, const Arguments& more) const {
        const auto start = std::chrono::steady_clock::now();
        m_project.ok(transfer(sql, more));
        return std::chrono::ceil<std::chrono::milliseconds>(std::chrono::steady_clock::now() - start);
    }

    RealRedis m_redis;
};

TEST_F(Pacing, HoldsToARateInRowsOrBytes) {
    EXPECT_GE(timeOf(rows(2000), {"--rate", "2000/s"}), 980ms);
    EXPECT_THAT(m_redis.cli({"INFO", "commandstats"}), HasSubstr("cmdstat_mset:calls=100,"));
    EXPECT_GE(timeOf(rows(1), {"--rate", "2000/s", "--allow", "deletes"}), 980ms);
    EXPECT_GE(timeOf(rows(100, "repeat('x', 10000)"), {"--rate", "1MB/s"}), 980ms);
}

TEST_F(Pacing, BacksOffWhileReadsAreSlowAndSpeedsUpWhileTheyAreNot) {
    const auto lastRate = [&](int count, const std::string& target) {
        const Output output = m_project.call(transfer(rows(count), {"--full", "--max-latency", target}));
        EXPECT_EQ(output.status, 0) << output;
        EXPECT_EQ(keyCount(m_redis), count);
        const std::string_view label = "the last rate was ";
        return std::stoi(replaceAll(output.err.substr(output.err.rfind(label) + label.size()), ",", ""));
    };
    EXPECT_EQ(lastRate(1000, "1us"), 1000);
    EXPECT_GT(lastRate(50'000, "4s"), 10'000);
}

TEST_F(Pacing, LetsOneLoadIntoATableAtATime) {
    Process first(m_project.command(transfer(rows(2000), {"--rate", "2000/s"})));
    waitUntil("it has written", [&] { return keyCount(m_redis) > 0; });
    EXPECT_EQ(load(rows(2000)), "+0 -0 =2000");
    EXPECT_EQ(first.wait().status, 0);
}

TEST_F(Pacing, StopsAtOnceWhenInterrupted) {
    Process slow(m_project.command(transfer(rows(10), {"--rate", "1/h", "--json"})));
    waitUntil("it has begun", [&] { return m_project.has(".penstock/loads/s/t.dim/ledger.json"); });
    slow.signal(SIGINT);
    const Output output = slow.wait();
    EXPECT_EQ(output.status, 1);
    EXPECT_EQ(at(must(parseJson(output.out)), "/state"), "cancelled");
}

} // namespace
} // namespace penstock
