// The built-in stores that `./dev test` can start, and the tests that need a hand on their servers.

#include "tests/plugins/conformance/row_store_test.h"
#include "tests/support/real_database.h"
#include "tests/support/real_memcached.h"
#include "tests/support/real_sentinel.h"

#include <csignal>

namespace penstock {
namespace {

using namespace std::chrono_literals;

template <typename Server>
EmptyStore storeOn(const std::shared_ptr<Server>& server) {
    return {server->connection(), server};
}

// `shards` and `sentinel` are ways to run Redis.
EmptyStore start(const std::string& name, const Path& folder) {
    if (name == "mysql" || name == "postgres") {
        const auto database = std::make_shared<RealDatabase>(name);
        database->sql(
            name == "mysql"
                ? "CREATE TABLE t (id VARCHAR(99) PRIMARY KEY, v LONGTEXT) COLLATE utf8mb4_nopad_bin"
                : "CREATE TABLE t (id text PRIMARY KEY, v text)");
        return {database->connection(), database, name == "mysql"};
    }
    if (name == "shards") {
        const auto shards = std::make_shared<std::pair<RealRedis, RealRedis>>(std::vector<std::string>(),
                                                                              std::vector<std::string>());
        return {fmt::format(R"({{"type": "redis", "servers": ["{}", "{}"]}})", shards->first.port().address(),
                            shards->second.port().address()),
                shards};
    }
    return name == "redis"      ? storeOn(std::make_shared<RealRedis>())
           : name == "sentinel" ? storeOn(std::make_shared<RealSentinel>(folder / "sentinel"))
           : name == "memcached"
               ? storeOn(std::make_shared<RealMemcached>(std::vector<std::string>{"-I", "4m"}))
               : EmptyStore{R"({"type": "embedded"})"};
}

class VolatileRowStoreTest : public RowStoreTest {
protected:
    template <typename Act>
    void onServer(Act act) {
        GetParam() == "redis" ? act(*std::static_pointer_cast<RealRedis>(m_store.servers))
                              : act(*std::static_pointer_cast<RealMemcached>(m_store.servers));
    }
};

TEST_P(VolatileRowStoreTest, DoubtsWritesMadeBeforeARestart) {
    const auto table = open("t");
    must(send(*table, {{"1", row("x")}}));
    onServer([](auto& server) {
        server.stop();
        server.start();
    });
    EXPECT_EQ(errorOf(barrier(*table)).kind, Error::Kind::Unreachable);
}

TEST_P(VolatileRowStoreTest, FailsACallAtItsDeadline) {
    const auto table = open("t");
    onServer([](auto& server) { server.process().signal(SIGSTOP); });
    EXPECT_EQ(errorOf(getRows(*table, {"1"}, deadlineIn(50ms))).kind, Error::Kind::Unreachable);
}

INSTANTIATE_TEST_SUITE_P(Connectors, VolatileRowStoreTest, testing::Values("redis", "memcached"),
                         RowStoreTest::nameOf);

} // namespace

RowStoresUnderTest rowStoresUnderTest() {
    return {.all = {"embedded", "redis", "shards", "sentinel", "memcached", "mysql", "postgres"},
            .schemaless = {"embedded", "redis", "shards", "sentinel", "memcached"},
            .start = start};
}

} // namespace penstock
