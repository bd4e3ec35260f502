#include "tests/plugins/conformance/connector.h"

#include <random>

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

Rows contentsOf(RowTable& table) {
    Rows rows;
    for (std::optional<std::string> cursor = ""; cursor;) {
        const auto page = must(await<RowTable::KeyPage>(
            [&](auto deadline, const auto& done) { table.listKeys(*cursor, deadline, done); }));
        const auto values = get(table, page.keys);
        for (std::size_t i = 0; i < values.size(); ++i) {
            rows[page.keys[i]] = values[i].value_or("listed but missing");
        }
        cursor = page.next;
    }
    return rows;
}

class RowStoreTest : public ConnectorTest {
protected:
    std::unique_ptr<RowTable> open(const std::string& name, const std::string& family = "dim",
                                   std::optional<Duration> ttl = {}) {
        return must(connect()->rowStore()->open({name, "c", name, family, {"id"}, ttl}));
    }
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
    EXPECT_TRUE(contentsOf(*open("t")) == rows);
    EXPECT_THAT(get(*table, {"a", "absent", "A", "a"}), testing::ElementsAre("5", std::nullopt, "4", "5"));
}

TEST_P(RowStoreTest, KeepsTablesAndFamiliesApart) {
    const auto table = open("s.t");
    put(*table, {{"1", "x"}});
    must(barrier(*table));
    EXPECT_EQ(contentsOf(*open("s.t", "other")), Rows());
    EXPECT_EQ(contentsOf(*open("s", "t")), Rows());
}

TEST_P(RowStoreTest, ForgetsRowsAfterTheirTtl) {
    const auto lasting = open("t", "dim", 1h);
    put(*lasting, {{"kept", "x"}});
    must(barrier(*lasting));
    const auto brief = open("t", "dim", 20ms);
    put(*brief, {{"gone", "x"}});
    must(barrier(*brief));
    waitUntil("the row expires", [&] { return !get(*brief, {"gone"}).at(0); });
    EXPECT_EQ(contentsOf(*brief), (Rows{{"kept", "x"}}));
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
    EXPECT_TRUE(contentsOf(*open("t")) == model);
}

INSTANTIATE_TEST_SUITE_P(Connectors, RowStoreTest, testing::Values("embedded", "redis"), typeName);

using VolatileRowStoreTest = RowStoreTest;

TEST_P(VolatileRowStoreTest, DoubtsWritesMadeBeforeARestart) {
    const auto table = open("t");
    put(*table, {{"1", "x"}});
    RealRedis& server = m_redis.value();
    server.stop();
    server.start();
    EXPECT_EQ(errorOf(barrier(*table)).kind, Error::Kind::Unreachable);
}

TEST_P(VolatileRowStoreTest, FailsACallAtItsDeadline) {
    const auto table = open("t");
    m_redis.value().process().signal(SIGSTOP);
    Pending<RowTable::Values> pending;
    table->get({"1"}, deadlineIn(50ms), pending.done());
    EXPECT_EQ(errorOf(pending.wait()).kind, Error::Kind::Unreachable);
}

INSTANTIATE_TEST_SUITE_P(Connectors, VolatileRowStoreTest, testing::Values("redis"), typeName);

} // namespace
} // namespace penstock
