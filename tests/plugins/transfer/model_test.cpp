#include "core/data/store_keys.h"
#include "core/io/sqlite.h"
#include "tests/plugins/transfer/transfer_test.h"
#include "tests/support/real_memcached.h"

#include <csignal>
#include <random>
#include <ranges>

namespace penstock {
namespace {

using Rows = std::map<std::string, std::string>;

/// Random days against a map. The parameter names the store.
class RandomDays : public TransferTest, public testing::WithParamInterface<std::string> {
protected:
    static constexpr int idCount = 5000;

    RandomDays() {
        serve(is("embedded")    ? "embedded"
              : is("memcached") ? m_memcached.connection()
                                : connectionTo("redis", m_shards[0], m_shards[1]),
              is("murmur") ? "key_format: murmur, ttl: 1h" : "");
        m_project.pipeline("p", "tasks: {out: {transfer: {from: raw.t, to: t}}}");
        m_project.pipeline("slow", "tasks: {out: {transfer: {from: raw.t, to: t, rate: 200/s}}}");
    }

    static bool is(std::string_view store) { return GetParam() == store; }
    int below(int limit) { return static_cast<int>(m_random() % limit); }

    std::string storedKey(int id) const {
        std::string scratch;
        return std::string(m_keys.of(std::to_string(id), scratch));
    }

    std::map<int, int> changed(std::map<int, int> source, int changes) {
        for (; changes > 0; --changes) {
            if (const int id = below(idCount); below(4) == 0) {
                source.erase(id);
            } else {
                source[id] = below(3);
            }
        }
        return source;
    }

    /// Writes the source, in which 0 stands for NULL, and gives what the store should come to hold.
    Rows offer(const std::map<int, int>& source) const {
        std::string csv = "id,v\n";
        Rows expected;
        for (const auto& [id, value] : source) {
            csv += value != 0 ? fmt::format("{},{}\n", id, value) : fmt::format("{},\n", id);
            expected[storedKey(id)] = value != 0 ? fmt::format(R"({{"v":"{}"}})", value) : "{}";
        }
        m_project.write("in.csv", csv);
        return expected;
    }

    /// Read without Penstock's connectors.
    Rows contents() const {
        if (is("memcached")) {
            return m_memcached.get(
                {std::from_range, std::views::iota(0, idCount) |
                                      std::views::transform([&](int id) { return storedKey(id); })});
        }
        Rows rows;
        if (is("embedded")) {
            Sqlite file = must(
                Sqlite::open(m_project.path() / ".penstock/store/t.dim.db", std::vector<std::string>(2)));
            must(file.run("SELECT 't.dim:' || key, value FROM rows", {}, [&](const SqliteRow& row) {
                rows.emplace(row.text(0), row.text(1));
                return Result<void>();
            }));
        }
        for (const RealRedis& shard : m_shards) {
            addPairs(shard.cli({"EVAL",
                                "local all = {} for _, key in ipairs(redis.call('KEYS', '*')) do "
                                "all[#all + 1] = key all[#all + 1] = redis.call('GET', key) end return all",
                                "0"}),
                     rows);
        }
        return rows;
    }

    static void addPairs(std::string_view text, Rows& rows) {
        const auto lines = split(text, '\n');
        for (std::size_t line = 0; line + 1 < lines.size(); line += 2) {
            EXPECT_TRUE(rows.emplace(lines[line], lines[line + 1]).second)
                << "two shards hold " << lines[line];
        }
    }

    void flush() {
        if (is("embedded")) {
            discard(m_project.path() / ".penstock/store");
        } else if (is("memcached")) {
            m_memcached.stop();
            m_memcached.start();
        } else if (RealRedis& shard = m_shards.at(below(2)); below(2) == 0) {
            shard.cli({"FLUSHALL"});
        } else {
            shard.stop();
            shard.start();
        }
    }

    void loseSomeKeys() {
        for (int count = 0; count < 3; ++count) {
            const std::string key = storedKey(below(idCount));
            m_shards.at(below(2)).cli({"DEL", key});
            m_memcached.ask("delete " + key);
        }
    }

    /// Kills the worker of a run once it is writing.
    void runAndKill() {
        const Rows before = contents();
        Process run(m_project.command({"run", "slow"}));
        waitUntil("the load is writing", [&] {
            // The embedded store shows nothing before its commit.
            return is("embedded")
                       ? must(readFile(m_project.path() / ".penstock/loads/embedded/t.dim/ledger.json"))
                             .contains(R"("whole":false)")
                       : contents() != before;
        });
        killWorkerBelow(run.id());
        EXPECT_EQ(run.wait().status, 1);
    }

    static void killWorkerBelow(pid_t parent) {
        const std::string children = runProgram({"pgrep", "-P", std::to_string(parent)}).out;
        for (const auto line : split(children, '\n')) {
            if (const auto child = parseNumber<pid_t>(line)) {
                const std::string command = readFile(fmt::format("/proc/{}/cmdline", *child)).value_or("");
                const auto words = split(command, '\0');
                if (words.size() > 1 && words[1] == "worker") {
                    ::kill(*child, SIGKILL);
                } else {
                    killWorkerBelow(*child);
                }
            }
        }
    }

    std::mt19937 m_random{7}; // NOLINT(bugprone-random-generator-seed): replayable
    StoreKeys m_keys{{.name = "t",
                      .store = "s",
                      .storeName = "t",
                      .family = "dim",
                      .key = {},
                      .ttl = {},
                      .keyFormat = is("murmur") ? KeyFormat::Murmur : KeyFormat::Plain}};
    std::array<RealRedis, 2> m_shards{RealRedis(), RealRedis()};
    RealMemcached m_memcached;
};

TEST_P(RandomDays, EndWithTheStoreEqualToTheSource) {
    std::map<int, int> source = changed({}, 2 * idCount);
    int incrementalDays = 0;
    for (int day = 0; day < 30; ++day) {
        SCOPED_TRACE(fmt::format("day {}", day));
        const bool isKilled = day > 0 && below(4) == 0;
        if (isKilled) {
            offer(changed(source, 2000));
            runAndKill();
        }
        if (below(6) == 0) {
            flush();
        }
        if (below(4) == 0) {
            loseSomeKeys();
        }
        // After a killed load, the source may go back to just what it was.
        source = changed(source, isKilled && below(2) == 0 ? 0 : below(100));
        const Rows expected = offer(source);
        const Output run = m_project.call({"run", "p", "--json"});
        ASSERT_EQ(run.status, 0) << run;
        ASSERT_TRUE(contents() == expected);
        // A replay would mend a wrong comparison, and so hide it.
        ASSERT_THAT(m_project.ok({"logs", "p", "out"}), testing::Not(HasSubstr("replaying")));
        incrementalDays += at(must(parseJson(run.out)), "/tasks/out/transfer/unchanged") != "0" ? 1 : 0;
    }
    EXPECT_TRUE(is("memcached") ? incrementalDays == 0 : incrementalDays >= 10) << incrementalDays;
}

INSTANTIATE_TEST_SUITE_P(Stores, RandomDays, testing::Values("embedded", "redis", "murmur", "memcached"),
                         [](const auto& store) { return store.param; });

} // namespace
} // namespace penstock
