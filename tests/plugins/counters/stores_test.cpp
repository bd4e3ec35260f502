#include "core/io/sqlite.h"
#include "tests/plugins/counters/counted_project.h"
#include "tests/plugins/counters/crash_trial.h"
#include "tests/support/real_redis.h"
#include "tests/support/results.h"

namespace penstock {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

TEST(CounterCrashes, EmbeddedEqualsABatchCount) {
    runCrashTrial("", [](const CountedProject& project, const auto& meanwhile) {
        // As on a full disk, no write to this file succeeds.
        Sqlite file = must(Sqlite::open(project.path() / ".penstock/store/counters.c.total.db",
                                        std::vector<std::string>(2)));
        must(file.run("CREATE TRIGGER outage BEFORE UPDATE ON revision BEGIN SELECT RAISE(ABORT, 'disk is "
                      "full'); END"));
        meanwhile();
        must(file.run("DROP TRIGGER outage"));
    });
}

TEST(CounterCrashes, RedisEqualsABatchCount) {
    const TempFolder data;
    RealRedis redis({"--dir", data.path()});
    runCrashTrial(redis.connection(), [&](const CountedProject& project, const auto& meanwhile) {
        // It comes back from a snapshot that lacks what it has confirmed since.
        redis.cli({"SAVE"});
        const std::int64_t saved = project.events();
        const std::string line = eventLine(currentInstant(), "https://site0.example/0", "view", "1",
                                           R"(,"age":"20s","amount":"1")");
        project.append("all.jsonl", line);
        project.append("logs/c.log", line);
        project.awaitEvents(saved + 1);
        redis.stop();
        meanwhile();
        redis.start();
    });
}

TEST(CounterStores, AnEmptiedRedisIsNoticedAndTheLogsAreCountedAgain) {
    RealRedis redis;
    const CountedProject project("store: s, archive: 1d", "connections: {s: " + redis.connection() + "}");
    project.append("logs/a.log", someLines(5));
    project.count();
    redis.cli({"FLUSHALL"});
    project.append("logs/a.log", someLines(2));
    project.count();
    EXPECT_EQ(project.events(), 7);
    EXPECT_EQ(project.problems(), "RowsLost");
    EXPECT_EQ(project.rows("SELECT count(*) FROM events.c"), "7");
}

TEST(CounterStores, ALostShardIsNoticedAndARebuildMendsIt) {
    std::array<RealRedis, 2> shards;
    const CountedProject project("store: s, archive: 1d",
                                 fmt::format("connections: {{s: {{type: redis, servers: ['{}', '{}']}}}}",
                                             shards[0].port().address(), shards[1].port().address()));
    for (int key = 0; key < 40; ++key) {
        project.append("logs/a.log", eventLine(currentInstant(), std::to_string(key)));
    }
    for (const RealRedis& shard : shards) {
        project.count();
        shard.cli({"FLUSHALL"});
        project.count();
        EXPECT_EQ(project.problems(), "RowsLost");
        EXPECT_THAT(at(project.ask("get"), "/warning"), HasSubstr("lost rows"));
        project.ok({"counters", "rebuild", "c", "--all"});
        EXPECT_EQ(project.problems(), "");
        EXPECT_EQ(project.events(), 40);
        EXPECT_EQ(project.ask("top", {"--metric", "like", "--limit", "100"}).at("top").as_array().size(),
                  40U);
    }
}

TEST(CounterStores, AStoreThatIsDownIsNeverZero) {
    RealRedis redis;
    const CountedProject project("store: s", "connections: {s: " + redis.connection() + "}");
    redis.stop();
    EXPECT_EQ(project.call({"counters", "get", "c", "k"}).status, 3);
    EXPECT_EQ(project.call({"counters", "run", "c", "--until-idle"}).status, 3);
}

TEST(CounterStores, ADomainsPagesSitTogetherAndWindowsExpire) {
    RealRedis redis;
    const CountedProject project("store: s, windows: {minute: 1h, day: forever}",
                                 "connections: {s: " + redis.connection() + "}");
    for (int minute = 0; minute < 20; ++minute) {
        project.append("logs/a.log",
                       eventLine(currentInstant() - minute * 1min, "https://News.Example.com/a") +
                           eventLine(currentInstant(), "news.example.com/b"));
    }
    project.count();
    const std::string heads = redis.cli({"KEYS", "counters.c.total:????????com.example.news *"});
    const auto keys = split(heads, '\n');
    ASSERT_EQ(keys.size(), 3U) << heads;
    EXPECT_EQ(keys[0].substr(0, keys[0].find(' ')), keys[2].substr(0, keys[2].find(' ')));
    const auto ttlOf = [&](const std::string& family) {
        const std::string all = redis.cli({"KEYS", "counters.c." + family + ":*"});
        return std::stoll(redis.cli({"TTL", all.substr(0, all.find('\n'))}));
    };
    EXPECT_THAT(ttlOf("minute"), testing::AllOf(testing::Gt(3600), testing::Le(26 * 3600)));
    EXPECT_EQ(ttlOf("day"), -1);
}

} // namespace
} // namespace penstock
