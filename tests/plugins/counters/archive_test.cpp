#include "core/io/sqlite.h"
#include "tests/plugins/counters/counted_project.h"
#include "tests/support/results.h"

#include <csignal>

namespace penstock {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

struct CounterArchive : testing::Test {
    void SetUp() override {
        project.pipeline("check", "tasks: {nightly: {check: {rules: [{reconcile: {counters: c}}]}}}");
        std::string lines;
        for (int event = 0; event < 600; ++event) {
            lines += eventLine(startOfDay(day - event % 2, zone) + event * 1min,
                               fmt::format("a.example/{}", event % 3), "buy", std::to_string(event),
                               R"(,"amount":0.1,"age":"20s")");
        }
        project.append("logs/a.log", lines);
        project.count();
    }

    Json reconcile() const {
        return project.json({"run", "check", "--date", formatDate(day)}).at("tasks").at("nightly");
    }
    /// All of a key's figures.
    std::string figures() const {
        std::string text;
        for (const std::string window : {"minute", "hour", "day"}) {
            Json answer = project.ask("get", {"a.example", "--window", window});
            answer.as_object().erase("complete_to");
            text += toText(answer);
        }
        return text + at(project.ask("top", {"--metric", "buy"}), "/top");
    }
    void changeStore(const std::string& family, const std::string& sql) const {
        must(must(Sqlite::open(project.path() / (".penstock/store/counters.c." + family + ".db"),
                               std::vector<std::string>(2)))
                 .run(sql));
    }

    std::string settings = "archive: 10d, sum: amount, distinct: uid, flush: 20ms, windows: {minute: 5d, "
                           "hour: 5d, day: forever}";
    CountedProject project{settings, "timezone: Asia/Shanghai"};
    TimeZone zone = must(loadTimeZone("Asia/Shanghai"));
    Date day = dateAt(currentInstant(), zone) - 1;
};

TEST_F(CounterArchive, HoldsRawEventsByDateForAsLongAsItIsToldAndLeavesTheLogs) {
    EXPECT_EQ(project.rows("SELECT dt, count(*), min(time)::DATE = dt, min(event->>'age') FROM events.c "
                           "GROUP BY dt ORDER BY dt"),
              fmt::format("{},300,true,20s\n{},300,true,20s", formatDate(day - 1), formatDate(day)));
    project.configure("archive: 1d", "timezone: Asia/Shanghai");
    project.append("logs/a.log", eventLine(currentInstant() - 50 * 24h, "old"));
    project.count();
    EXPECT_EQ(project.rows("SELECT DISTINCT dt FROM events.c"), formatDate(day));
    EXPECT_EQ(project.events(), 601);
    EXPECT_TRUE(project.has("logs/a.log"));
}

TEST_F(CounterArchive, ReconcilesBesideARunningTailerWithLateEvents) {
    const Process tailer(project.tailer());
    project.append("logs/a.log", eventLine(startOfDay(day, zone), "late"));
    project.awaitEvents(601);
    EXPECT_EQ(at(reconcile(), "/rules/0/verdict"), "pass");
    project.append("logs/a.log", someLines(1));
    project.awaitEvents(602);
}

TEST_F(CounterArchive, FindsWrongAndMissingKeysAndASumThatDoesNotFitThem) {
    changeStore("day", "UPDATE rows SET value = replace(value, '0=100,', '0=101,') WHERE key LIKE '%/1 p%'");
    changeStore("total", "DELETE FROM rows WHERE key LIKE '%/2'");
    const Json task = reconcile();
    EXPECT_EQ(at(task, "/rules/0/verdict") + " " + at(task, "/rules/0/bad"), "fail 3") << task;
}

TEST_F(CounterArchive, RebuildingADayChangesNothingThatIsRightAndFillsANewDimension) {
    const std::string before = figures();
    std::filesystem::remove(project.path() / "logs/a.log");
    project.configure(settings + ", dimensions: age", "timezone: Asia/Shanghai");
    const Process tailer(project.tailer());
    for (int time = 0; time < 2; ++time) {
        project.ok({"counters", "rebuild", "c", "--date", formatDate(day)});
        EXPECT_EQ(figures(), before);
    }
    EXPECT_EQ(at(project.ask("get", {"--where", "age=20s"}), "/totals"), R"({"buy":300})");
    EXPECT_EQ(project.rows("SELECT count(*) FROM events.c"), "600");
    EXPECT_EQ(at(reconcile(), "/rules/0/verdict"), "pass");
}

TEST_F(CounterArchive, ARebuildTakesOutWhatWasDeletedFromTheArchiveOnlyWhenAllowed) {
    project.ok({"query", "DELETE FROM events.c WHERE key <> 'a.example/1'"});
    EXPECT_EQ(at(reconcile(), "/rules/0/bad"), "2");
    Arguments rebuild{"counters", "rebuild", "c", "--date", formatDate(day)};
    EXPECT_THAT(project.call(rebuild).err,
                HasSubstr("has 100 events that the settings take, where 300 have been counted"));
    rebuild.append_range(Arguments{"--allow", "deletes"});
    project.ok(rebuild);
    EXPECT_EQ(project.totals("a.example/0"), R"({"buy":100})");
    EXPECT_EQ(at(project.ask("get"), "/sums/amount/buy"), "40");
    EXPECT_EQ(at(reconcile(), "/rules/0/verdict"), "pass");
}

TEST_F(CounterArchive, ARebuildFillsAWindowThatWasAddedAndCountsNothingTwice) {
    const std::string before = figures();
    const auto configure = [&](const std::string& windows) {
        project.configure("archive: 10d, sum: amount, distinct: uid, windows: " + windows,
                          "timezone: Asia/Shanghai");
    };
    configure("{minute: 5d, hour: 5d}");
    project.ok({"counters", "rebuild", "c", "--all"});
    configure("{minute: 5d, hour: 5d, day: forever}");
    EXPECT_EQ(at(project.ask("get", {"--from", formatDate(day), "--to", formatDate(day)}), "/totals"),
              R"({"buy":300})");
    EXPECT_THAT(at(project.ask("get", {"--window", "day"}), "/warning"), HasSubstr("may lack events"));
    project.ok({"counters", "rebuild", "c", "--date", formatDate(day)});
    EXPECT_EQ(project.events(), 600);
    EXPECT_EQ(at(project.ask("get", {"--window", "day"}), "/series/0/totals"), R"({"buy":300})");

    configure("{minute: 6d, hour: 6d, day: forever}");
    EXPECT_THAT(project.call({"counters", "rebuild", "c", "--date", formatDate(day)}).err,
                HasSubstr("only a rebuild with --all"));
    project.ok({"counters", "rebuild", "c", "--all"});
    EXPECT_EQ(figures(), before);
}

TEST_F(CounterArchive, ARebuildUnderAMistypedSettingIsRefused) {
    project.write("penstock.yaml", replaceAll(project.read("penstock.yaml"), "key: url", "key: uri"));
    EXPECT_THAT(project.call({"counters", "rebuild", "c", "--all"}).err,
                HasSubstr("has 0 events that the settings take"));
    EXPECT_EQ(project.events(), 600);
}

TEST_F(CounterArchive, AStoreThatIsLostWithItsLogsComesBackFromTheArchive) {
    const std::string before = figures();
    discard(project.path() / ".penstock/store");
    discard(project.path() / "logs");
    project.ok({"counters", "rebuild", "c", "--all"});
    EXPECT_EQ(figures(), before);
}

TEST_F(CounterArchive, NothingIsArchivedTwiceWhenTheStateIsRestoredOrLost) {
    project.append("logs/a.log", someLines(2));
    {
        const Process tailer(project.tailer());
        project.awaitEvents(602);
    }
    std::filesystem::copy(project.path() / ".penstock", project.path() / "backup",
                          std::filesystem::copy_options::recursive);
    project.append("logs/a.log", someLines(3));
    project.append("logs/b.log", someLines(4));
    project.count();
    for (const bool hasBackup : {true, false}) {
        discard(project.path() / ".penstock");
        if (hasBackup) {
            project.rename("backup", ".penstock");
        }
        project.count();
        EXPECT_EQ(project.events(), 609);
        EXPECT_EQ(project.rows("SELECT count(*) FROM events.c"), "609");
    }
}

TEST_F(CounterArchive, AWarehouseThatFailsHoldsUpNoCountAndLosesNoEvent) {
    project.rename("warehouse", "aside");
    project.write("warehouse", "");
    project.append("logs/a.log", someLines(1));
    EXPECT_EQ(project.call({"counters", "run", "c", "--until-idle"}).status, 1);
    EXPECT_EQ(project.events(), 601);
    {
        const Process tailer(project.tailer());
        waitUntil("the alert", [&] { return project.problems() == "ArchiveFailing"; });
    }
    discard(project.path() / "warehouse");
    project.rename("aside", "warehouse");
    project.count();
    EXPECT_EQ(project.rows("SELECT count(*) FROM events.c"), "601");
}

} // namespace
} // namespace penstock
