#include "core/model/text.h"
#include "tests/support/counting_project.h"
#include "tests/support/loopback_port.h"

#include <gmock/gmock.h>

#include <csignal>

namespace penstock {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

class CounterCommands : public testing::Test {
protected:
    Json ask(Arguments arguments) const {
        arguments.insert(arguments.begin(), "counters");
        return parseJson(m_project.ok(arguments)).value();
    }

    std::string mistake(Arguments arguments) const {
        arguments.insert(arguments.begin(), "counters");
        const Output output = m_project.call(arguments);
        EXPECT_EQ(output.status, 2) << output;
        return output.err;
    }

    CountingProject m_project;
};

TEST_F(CounterCommands, PassEachOptionOnToTheCounter) {
    const Instant old = parseInstant("2020-03-01T10:00:00Z").value();
    m_project.log("https://a.com/1", "view", 4, "young", old);
    m_project.log("https://a.com/1", "buy", 1, "x=y", old);
    m_project.log("https://a.com/2", "view", 3, "old", old + std::chrono::days(2));
    m_project.log("https://b.com/1", "view", 5, "old", old);
    m_project.count();

    EXPECT_EQ(at(ask({"get", "shop"}), "/totals/view"), "12");
    EXPECT_EQ(at(ask({"get", "shop", "https://a.com/1", "--json"}), "/totals/view"), "4");
    EXPECT_EQ(at(ask({"get", "shop", "--domain", "a.com", "--by", "age"}), "/by/old/totals/view"), "3");
    EXPECT_EQ(at(ask({"get", "shop", "--where", "age=x=y"}), "/totals"), R"({"buy":1})");
    const Json days = ask({"get", "shop", "--window", "day", "--from", "2020-03-02", "--to", "2020-03-09"});
    ASSERT_EQ(days.at("series").as_array().size(), 1);
    EXPECT_EQ(at(days, "/series/0/totals/view"), "3");

    EXPECT_EQ(at(ask({"top", "shop", "--metric", "view", "--limit", "1"}), "/top"),
              R"([{"key":"https://b.com/1","count":5}])");
    EXPECT_EQ(at(ask({"top", "shop", "--metric", "view", "--domain", "a.com"}), "/top/1/key"),
              "https://a.com/2");
    EXPECT_EQ(at(ask({"funnel", "shop", "https://a.com/1", "--steps", "view,buy"}), "/steps/1/rate"), "0.25");
}

TEST_F(CounterCommands, TakeAKeyThatLooksLikeACommandOrAnOption) {
    m_project.log("status", "view", 2);
    m_project.log("-C", "view", 3);
    m_project.count();
    EXPECT_EQ(at(ask({"get", "shop", "status"}), "/totals/view"), "2");
    EXPECT_EQ(at(ask({"get", "shop", "--", "-C"}), "/totals/view"), "3");
}

TEST_F(CounterCommands, NameTheMistakeInACall) {
    EXPECT_THAT(mistake({"get", "shp"}), HasSubstr(R"(did you mean "shop")"));
    EXPECT_THAT(mistake({"get", "shop", "--where", "age"}), HasSubstr("DIMENSION=VALUE"));
    EXPECT_THAT(mistake({"get", "shop", "--where", "age=a", "--where", "age=b"}), HasSubstr("twice"));
    EXPECT_THAT(mistake({"get", "shop", "--window", "week"}), HasSubstr("week"));
    EXPECT_THAT(mistake({"rebuild", "shop"}), HasSubstr("--date YYYY-MM-DD, or --all"));
    EXPECT_THAT(mistake({"rebuild", "shop", "--all", "--date", "2020-01-01"}), HasSubstr("excludes"));
    EXPECT_THAT(mistake({"rebuild", "shop", "--all", "--allow", "older"}), HasSubstr("only deletes"));
    EXPECT_THAT(mistake({"status", "--connect", "http://" + LoopbackPort().address()}),
                HasSubstr("cannot take --connect"));
}

TEST_F(CounterCommands, RunEndsCleanlyOnASignalAndLoadsNoState) {
    for (const int signal : {SIGTERM, SIGINT}) {
        Process tailer(m_project.command({"counters", "run", "shop"}));
        m_project.log("k", "view");
        const std::string totals = signal == SIGTERM ? R"({"view":1})" : R"({"view":2})";
        waitUntil("it is counted", [&] { return m_project.totals() == totals; });
        tailer.signal(signal);
        EXPECT_EQ(tailer.wait().status, 0);
    }
    EXPECT_FALSE(pathExists(m_project.path() / ".penstock/state.db"));
}

TEST_F(CounterCommands, ShowRetireAndRebuildATailer) {
    EXPECT_THAT(m_project.ok({"counters", "status"}), HasSubstr("shop has had no tailer yet"));
    m_project.log("k", "view", 1200);
    m_project.append("not JSON\n");
    m_project.ok({"counters", "run", "shop", "--until-idle", "--tailer", "web1"});
    EXPECT_THAT(m_project.ok({"counters", "status"}),
                AllOf(ContainsRegex("shop +web1 .* 1,200 +1 "), HasSubstr("EventsSetAside: ")));
    EXPECT_EQ(at(m_project.json({"counters", "status"}), "/0/tailers/0/events"), "1200");
    EXPECT_THAT(m_project.ok({"counters", "rebuild", "shop", "--all"}), HasSubstr("from 1,200 events"));
    m_project.ok({"counters", "retire", "shop", "web1"});
    EXPECT_EQ(at(m_project.json({"counters", "status", "shop"}), "/tailers/0/retired"), "true");
    EXPECT_EQ(m_project.totals(), R"({"view":1200})");
}

TEST_F(CounterCommands, StatusShowsTheOthersWhileOneStoreIsDown) {
    const LoopbackPort closed;
    m_project.settings(fmt::format("connections: {{far: {{type: redis, servers: ['{}']}}}}\n"
                                   "counters: {{a: {{time: t, key: k, store: far}}, b: {{time: t, key: k}}}}",
                                   closed.address()));
    const Output output = m_project.call({"counters", "status"});
    EXPECT_EQ(output.status, 3);
    EXPECT_THAT(output.err, HasSubstr(closed.address()));
    EXPECT_THAT(output.out, HasSubstr("b has had no tailer yet"));
}

TEST_F(CounterCommands, ABackupTakenWhileCountingGoesOnExactlyAfterItsRestore) {
    const TempFolder elsewhere;
    m_project.log("k", "view", 5);
    {
        const Process tailer(m_project.command({"counters", "run", "shop", "--tailer", "web1"}));
        waitUntil("it counts", [&] { return m_project.totals() == R"({"view":5})"; });
        m_project.log("k", "view", 3);
        m_project.ok({"backup", elsewhere.path() / "copy"});
        m_project.log("k", "view", 2);
        waitUntil("it goes on", [&] { return m_project.totals() == R"({"view":10})"; });
    }
    std::filesystem::remove_all(m_project.path() / ".penstock");
    std::filesystem::rename(elsewhere.path() / "copy", m_project.path() / ".penstock");
    m_project.count();
    EXPECT_EQ(m_project.totals(), R"({"view":10})");
    EXPECT_EQ(at(m_project.json({"counters", "status", "shop"}), "/tailers/0/name"), "web1");
    EXPECT_EQ(m_project.rows("SELECT count(*) FROM events.shop"), "10");
}

TEST(CountersExample, CountsItsTrafficAndPassesItsNightlyCheck) {
    const TestProject project;
    std::filesystem::remove(project.path() / "penstock.yaml");
    project.ok({"init", "--example", "counters"});
    project.ok({"validate"});
    project.ok({"run", "traffic"});
    project.ok({"counters", "run", "shop", "--until-idle"});

    const std::string logs = "read_json('logs/*.jsonl')";
    const Json counts = project.json({"counters", "get", "shop", "--domain", "books.example.com"});
    EXPECT_EQ(at(counts, "/totals/view"), project.rows("SELECT count(*) FROM " + logs +
                                                       " WHERE event = 'view' AND url LIKE '%//books.%'"));
    EXPECT_EQ(at(project.json({"counters", "status", "shop"}), "/tailers/0/bad_lines"), "0");
    EXPECT_EQ(at(project.json({"counters", "funnel", "shop"}), "/steps/3/metric"), "buy");
    const std::string day = project.rows("SELECT max(dt) FROM events.shop");
    EXPECT_EQ(at(project.json({"run", "reconcile", "--date", day}), "/tasks/shop/rules/0/verdict"), "pass");
}

} // namespace
} // namespace penstock
