#include "tests/plugins/conformance/connector.h"
#include "tests/support/real_memcached.h"
#include "tests/support/real_sentinel.h"

#include <csignal>
#include <random>
#include <ranges>

namespace penstock {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;
using Rows = std::map<std::string, std::string>;

template <typename T, typename Call>
Result<T> await(Call call) {
    Pending<T> pending;
    call(deadlineIn(30s), pending.done());
    return pending.wait();
}

void put(RowTable& table, const Rows& rows) {
    RowBlock block;
    for (const auto& [key, value] : rows) {
        block.add(key, value);
    }
    must(await<void>([&](auto deadline, const auto& done) { table.put(std::move(block), deadline, done); }));
}

Result<void> barrier(RowTable& table) {
    return await<void>([&](auto deadline, const auto& done) { table.barrier(deadline, done); });
}

RowTable::Values get(RowTable& table, const std::vector<std::string>& keys) {
    return must(
        await<RowTable::Values>([&](auto deadline, const auto& done) { table.get(keys, deadline, done); }));
}

Rows contentsOf(RowTable& table, const std::vector<std::string>& keysEverUsed) {
    Rows rows;
    const auto values = get(table, keysEverUsed);
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (values[i]) {
            rows[keysEverUsed[i]] = *values[i];
        }
    }
    std::set<std::string> listed;
    for (std::optional<std::string> cursor = ""; cursor && table.traits().listsKeys;) {
        const auto page = must(await<RowTable::KeyPage>(
            [&](auto deadline, const auto& done) { table.listKeys(*cursor, deadline, done); }));
        listed.insert_range(page.keys);
        cursor = page.next;
    }
    EXPECT_TRUE(!table.traits().listsKeys || std::ranges::equal(listed, keysOf(rows)));
    return rows;
}

RowTable::State stateOf(RowTable& table) {
    return must(
        await<RowTable::State>([&](auto deadline, const auto& done) { table.state(deadline, done); }));
}

/// Its parameter is a connection's type, or `shards` or `sentinel` for those ways to run Redis.
class RowStoreTest : public testing::TestWithParam<std::string> {
protected:
    std::unique_ptr<RowTable> open(const std::string& name, const std::string& family = "dim",
                                   std::optional<Duration> ttl = {}) {
        const auto connection = must(PluginCatalog::withInstalled({}).openConnection(
            {.name = "c",
             .settings = settingFromJson(must(parseJson(m_connection))),
             .stateFolder = m_folder.path() / ".penstock"}));
        return must(connection->rowStore()->open({name, "c", name, family, {"id"}, ttl}));
    }

    std::string startServers() {
        if (GetParam() == "shards") {
            return fmt::format(R"({{"type": "redis", "servers": ["{}", "{}"]}})",
                               m_redis.emplace().port().address(), m_secondRedis.emplace().port().address());
        }
        return GetParam() == "redis"      ? m_redis.emplace().connection()
               : GetParam() == "sentinel" ? m_sentinel.emplace(m_folder.path() / "sentinel").connection()
               : GetParam() == "memcached"
                   ? m_memcached.emplace(std::vector<std::string>{"-I", "4m"}).connection()
                   : R"({"type": "embedded"})";
    }

    TempFolder m_folder;
    std::optional<RealRedis> m_redis;
    std::optional<RealRedis> m_secondRedis;
    std::optional<RealSentinel> m_sentinel;
    std::optional<RealMemcached> m_memcached;
    std::string m_connection = startServers();
};

TEST_P(RowStoreTest, KeepsAnyKeyAndValue) {
    const Rows rows{{"", "{}"},
                    {"a b\r\n%s*", "1"},
                    {"nul\0x"s, "2"},
                    {"nul\0y"s, "3"},
                    {"A", "4"},
                    {"a", "5"},
                    {"上海", std::string(3 << 20, 'x')}};
    const auto table = open("t");
    put(*table, rows);
    must(barrier(*table));
    EXPECT_TRUE(contentsOf(*open("t"), keysOf(rows)) == rows);
    EXPECT_THAT(get(*table, {"a", "absent", "A", "a"}), testing::ElementsAre("5", std::nullopt, "4", "5"));
}

TEST_P(RowStoreTest, KeepsTablesAndFamiliesApart) {
    const auto table = open("s.t");
    put(*table, {{"1", "x"}});
    must(barrier(*table));
    EXPECT_EQ(contentsOf(*open("s.t", "other"), {"1"}), Rows());
    EXPECT_EQ(contentsOf(*open("s", "t"), {"1"}), Rows());
}

TEST_P(RowStoreTest, ForgetsRowsAfterTheirTtl) {
    const auto lasting = open("t", "dim", 1h);
    put(*lasting, {{"kept", "x"}});
    must(barrier(*lasting));
    const auto brief = open("t", "dim", 20ms);
    put(*brief, {{"gone", "x"}});
    must(barrier(*brief));
    waitUntil("the row expires", [&] { return !get(*brief, {"gone"}).at(0); });
    EXPECT_EQ(contentsOf(*brief, {"kept", "gone"}), (Rows{{"kept", "x"}}));
}

TEST_P(RowStoreTest, AgreesWithAMapOverRandomWrites) {
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): replayable
    const auto table = open("t");
    Rows model;
    for (int step = 0; step < 40; ++step) {
        Rows rows;
        for (auto count = random() % 3000; count > 0; --count) {
            rows[std::to_string(random() % 30'000)] = std::to_string(step);
        }
        std::vector<std::string> keys;
        for (const auto& [key, value] : rows) {
            keys.push_back(key);
            model.erase(key);
        }
        if (step % 4 == 3) {
            must(await<void>([&](auto deadline, const auto& done) { table->remove(keys, deadline, done); }));
        } else {
            put(*table, rows);
            model.merge(rows);
        }
    }
    must(barrier(*table));
    const std::vector all(std::from_range, std::views::iota(0, 30'000) | std::views::transform([](int id) {
                                               return std::to_string(id);
                                           }));
    EXPECT_TRUE(contentsOf(*open("t"), all) == model);
}

TEST_P(RowStoreTest, FindsAndRenewsOnlyRowsThatExist) {
    const auto lasting = open("t", "dim", 1h);
    put(*lasting, {{"renewed", "x"}, {"kept", "x"}});
    must(barrier(*lasting));
    const auto brief = open("t", "dim", 20ms);
    const auto presence = [&](auto call, const std::vector<std::string>& keys) {
        return must(await<RowTable::Presence>(
            [&](auto deadline, const auto& done) { ((*brief).*call)(keys, deadline, done); }));
    };
    EXPECT_THAT(presence(&RowTable::has, {"kept", "absent", "renewed"}),
                testing::ElementsAre(true, false, true));
    EXPECT_THAT(presence(&RowTable::renew, {"absent", "renewed"}), testing::ElementsAre(false, true));
    must(barrier(*brief));
    waitUntil("the row expires", [&] { return !presence(&RowTable::has, {"renewed"}).at(0); });
    EXPECT_EQ(contentsOf(*brief, {"kept", "absent", "renewed"}), (Rows{{"kept", "x"}}));
}

TEST_P(RowStoreTest, ShowsInItsStateThatARowWentOrSaysThatItCannot) {
    const auto table = open("t");
    put(*table, {{"1", "x"}});
    must(barrier(*table));
    const auto signs = [&] {
        const auto state = stateOf(*open("t"));
        return state.instance.empty() ? "" : state.instance + state.revision + state.census;
    };
    const std::string before = signs();
    EXPECT_EQ(signs(), before);
    must(await<void>([&](auto deadline, const auto& done) { table->remove({"1"}, deadline, done); }));
    must(barrier(*table));
    EXPECT_TRUE(before.empty() || signs() != before);
}

INSTANTIATE_TEST_SUITE_P(Connectors, RowStoreTest,
                         testing::Values("embedded", "redis", "shards", "sentinel", "memcached"), typeName);

using VolatileRowStoreTest = RowStoreTest;

TEST_P(VolatileRowStoreTest, DoubtsWritesMadeBeforeARestart) {
    const auto table = open("t");
    put(*table, {{"1", "x"}});
    const auto restart = [](auto& server) {
        server.stop();
        server.start();
    };
    m_redis ? restart(*m_redis) : restart(m_memcached.value());
    EXPECT_EQ(errorOf(barrier(*table)).kind, Error::Kind::Unreachable);
}

TEST_P(VolatileRowStoreTest, FailsACallAtItsDeadline) {
    const auto table = open("t");
    (m_redis ? m_redis->process() : m_memcached.value().process()).signal(SIGSTOP);
    Pending<RowTable::Values> pending;
    table->get({"1"}, deadlineIn(50ms), pending.done());
    EXPECT_EQ(errorOf(pending.wait()).kind, Error::Kind::Unreachable);
}

INSTANTIATE_TEST_SUITE_P(Connectors, VolatileRowStoreTest, testing::Values("redis", "memcached"), typeName);

} // namespace
} // namespace penstock
