// What the applications that read a table see while it is replaced.

#include "plugins/api/plugin_catalog.h"
#include "tests/plugins/databases/database_test.h"
#include "tests/support/results.h"

#include <csignal>
#include <thread>

namespace penstock {
namespace {

class Readers : public DatabaseTest {
protected:
    std::unique_ptr<Connection> connect() const {
        return must(PluginCatalog::withInstalled({}).openConnection(
            {.name = "db", .settings = settingFromJson(must(parseJson(m_db.connection())))}));
    }

    // Some chunks' worth, each version with a count of its own.
    static std::string version(int number) {
        return fmt::format(
            "SELECT range AS id, {0} AS v, repeat('x', 1000) AS filler FROM range(20000 + {0})", number);
    }

    static std::string whole(int number) {
        return fmt::format("{1} rows of {0} to {0}", number, 20000 + number);
    }

    static std::string look(Connection& reader) {
        const auto rows = [&]() -> Result<std::vector<TextRow>> {
            return readAllRows(*TRY(reader.sqlEngine()->query("SELECT count(*), min(v), max(v) FROM t")));
        }();
        return rows ? fmt::format("{} rows of {} to {}", rows->at(0)[0].value(), rows->at(0)[1].value_or(""),
                                  rows->at(0)[2].value_or(""))
                    : rows.error().message;
    }

    void waitUntilSomeRowsAreStaged() const {
        waitUntil("the server has some of the rows", [&] {
            return m_db.sql(m_db.isMysql() ? "SELECT count(*) FROM information_schema.innodb_sys_tablestats "
                                             "WHERE name LIKE '%penstock_new%' AND num_rows > 0"
                                           : "SELECT count(*) FROM pg_stat_activity WHERE query LIKE 'COPY%' "
                                             "AND state LIKE 'idle%'") != "0";
        });
    }

    // The one process of this project that runs a task.
    pid_t worker() const {
        for (const auto& entry : must(listFolder("/proc"))) {
            const std::string call = readFile(entry.path() / "cmdline").value_or("");
            const auto words = split(call, '\0');
            if (words.size() > 2 && words[0].ends_with("/penstock") && words[1] == "worker" &&
                call.contains(m_project.path().native())) {
                return std::stoi(entry.path().filename());
            }
        }
        throw std::runtime_error("there is no worker");
    }
};

TEST_P(Readers, SeeTheWholeOldOrTheWholeNewTableThroughAReplaceAndAKilledOne) {
    ASSERT_THAT(load(version(1), "mode: replace, key: id"), succeeded());
    std::vector<std::string> seen;
    std::atomic<int> looks = 0;
    std::jthread poller([&, reader = connect()](const std::stop_token& stop) {
        for (; !stop.stop_requested(); ++looks) {
            if (std::string now = look(*reader); seen.empty() || now != seen.back()) {
                seen.push_back(std::move(now));
            }
        }
    });
    const auto letItLook = [&] {
        waitUntil("the reader has looked", [&, before = looks.load()] { return looks > before + 1; });
    };
    letItLook();
    // The first two are swapped in. A view, or a trigger, makes the others merge.
    for (const int number : {2, 4}) {
        transfer(version(number), "mode: replace, rate: 2000/s");
        Process killed(m_project.command({"run", "p"}));
        waitUntilSomeRowsAreStaged();
        ::kill(worker(), SIGKILL);
        EXPECT_EQ(killed.wait().status, 1);
        letItLook();
        EXPECT_THAT(load(version(number + 1)), succeeded());
        letItLook();
        EXPECT_EQ(stagingTables(), "0");
        m_db.sql(m_db.isMysql()
                     ? "CREATE OR REPLACE TRIGGER noted AFTER INSERT ON t FOR EACH ROW SET @id = NEW.id"
                     : "CREATE OR REPLACE VIEW noted AS SELECT id FROM t");
    }
    poller = {};
    EXPECT_THAT(seen, testing::ElementsAre(whole(1), whole(3), whole(5)));
}

TEST_P(Readers, SeeAWholeTableInASnapshotTakenInMidLoad) {
    ASSERT_THAT(load(version(1)), succeeded());
    transfer(version(2), "mode: replace, rate: 8000/s");
    Process loading(m_project.command({"run", "p"}));
    waitUntilSomeRowsAreStaged();
    const auto reader = connect();
    must(reader->sqlEngine()->query(m_db.isMysql() ? "START TRANSACTION WITH CONSISTENT SNAPSHOT"
                                                   : "BEGIN ISOLATION LEVEL REPEATABLE READ"));
    must(reader->sqlEngine()->query("SELECT 1"));
    EXPECT_EQ(loading.wait().status, 0);
    EXPECT_THAT(look(*reader), testing::AnyOf(whole(1), whole(2)));
    EXPECT_EQ(look(*connect()), whole(2));
}

TEST_P(Readers, NeitherStopAReplaceNorAreStoppedByIt) {
    ASSERT_THAT(load(version(1)), succeeded());
    const auto reader = connect();
    must(reader->sqlEngine()->query("SET SESSION " +
                                    std::string(m_db.isMysql() ? "" : "CHARACTERISTICS AS ") +
                                    "TRANSACTION ISOLATION LEVEL READ COMMITTED"));
    must(reader->sqlEngine()->query("BEGIN"));
    EXPECT_EQ(look(*reader), whole(1));
    EXPECT_THAT(load(version(2)), succeeded());
    EXPECT_EQ(look(*reader), whole(2));
    EXPECT_EQ(stagingTables(), "0");
}

TEST_P(Readers, KeepTheOldTableWhenALoadTimesOut) {
    ASSERT_THAT(load(version(1)), succeeded());
    m_project.pipeline(
        "p", fmt::format(
                 "tasks: {{load: {{connection: db, timeout: 1s, into: t, sql: SELECT id FROM t WHERE {}}}}}",
                 m_db.isMysql() ? "sleep(600) = 0" : "pg_sleep(600) IS NULL"));
    EXPECT_THAT(run(), failedWith("timed out"));
    EXPECT_EQ(look(*connect()), whole(1));
    EXPECT_EQ(stagingTables(), "0");
}

ON_EACH_SERVER(Readers);

} // namespace
} // namespace penstock
