#include "tests/plugins/counters/counted_project.h"
#include "tests/support/results.h"

namespace penstock {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

Instant timeAt(const std::string& text) {
    return must(parseInstant(text));
}

std::string seriesOf(const Json& answer) {
    std::vector<std::string> points;
    for (const Json& point : answer.at("series").as_array()) {
        points.push_back(at(point, "/start") + "=" + at(point, "/totals/like"));
    }
    return join(points, " ");
}

TEST(CounterQueries, WindowsFollowTheProjectsZoneThroughAClockChange) {
    const CountedProject project("windows: {hour: forever, day: forever}", "timezone: America/New_York");
    for (const char* const time : {"2024-11-03T03:59:59.999Z", "2024-11-03T05:30:00Z", "2024-11-03T06:30:00Z",
                                   "2024-11-04T04:59:00Z"}) {
        project.append("logs/a.log", eventLine(timeAt(time), "k"));
    }
    project.count();
    EXPECT_EQ(seriesOf(project.ask("get", {"k", "--window", "day"})),
              "2024-11-02T00:00:00-04:00=1 2024-11-03T00:00:00-04:00=3");
    EXPECT_EQ(
        seriesOf(project.ask("get", {"k", "--window", "hour", "--from", "2024-11-03", "--to", "2024-11-03"})),
        "2024-11-03T01:00:00-04:00=1 2024-11-03T01:00:00-05:00=1 2024-11-03T23:00:00-05:00=1");

    project.configure("windows: {hour: forever, day: forever}", "timezone: Asia/Kolkata");
    const Output refused = project.call({"counters", "run", "c", "--until-idle"});
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, HasSubstr("has been counted in the zone America/New_York"));
}

TEST(CounterQueries, LateEventsLandInTheWindowsThatAreStillKept) {
    const CountedProject project("windows: {minute: 1h, hour: 2d, day: 30d}");
    for (const Duration age : std::initializer_list<Duration>{0h, 5h, 10 * 24h, 100 * 24h}) {
        project.append("logs/a.log", eventLine(currentInstant() - age, "k"));
        project.count();
    }
    EXPECT_EQ(project.totals("k"), R"({"like":4})");
    for (const auto& [window, events] : {std::pair("minute", 1), {"hour", 2}, {"day", 3}}) {
        const Json answer = project.ask("get", {"k", "--window", window, "--from", "2000-01-01"});
        EXPECT_EQ(answer.at("totals").at("like"), events) << window;
        EXPECT_THAT(at(answer, "/warning"), HasSubstr("no longer kept"));
    }
}

TEST(CounterQueries, DistinctUsersAreMergedOverAnyRangeAndNeverStored) {
    const CountedProject project("distinct: uid, windows: {minute: forever, day: forever}");
    const Instant start = timeAt("2024-05-01T23:58:00Z");
    for (int minute = 0; minute < 4; ++minute) {
        std::string lines;
        for (int user = 0; user < 400; ++user) {
            lines +=
                eventLine(start + minute * 1min, "k", "like", fmt::format("secret{}", minute * 200 + user));
        }
        project.append("logs/a.log", lines);
        project.count();
    }
    EXPECT_EQ(at(project.ask("get", {"k"}), "/distinct"), "1000");
    const Json middle =
        project.ask("get", {"k", "--from", "2024-05-01T23:59:00Z", "--to", "2024-05-02T00:01:00Z"});
    EXPECT_EQ(at(middle, "/distinct") + " " + at(middle, "/distinct_error") + " " + at(middle, "/totals"),
              R"(600 0 {"like":800})");
    EXPECT_EQ(runProgram({"grep", "-rl", "secret", project.path() / ".penstock"}).out, "");
}

TEST(CounterQueries, UrlsRollUpToTheirDomainAndDimensionsDivideThem) {
    const CountedProject project("dimensions: [age, sex], funnel: [view, like, buy]");
    const auto add = [&](std::string_view key, std::string_view metric, std::string_view more) {
        project.append("logs/a.log", eventLine(currentInstant(), key, metric, "u", more));
    };
    add("https://A.example:8080/x", "view", R"(,"age":"20s","sex":"f")");
    add("https://A.example:8080/x", "view", R"(,"age":"30s","sex":"f")");
    add("http://user@a.example?y", "view", R"(,"sex":"m")");
    add("a.example/z", "view", R"(,"age":"20s","sex":"m")");
    add("a.example/z", "like", R"(,"age":"20s","sex":"f")");
    add("https://b.a.example/x", "view", "");
    project.count();
    EXPECT_EQ(project.totals("a.example"), R"({"like":1,"view":4})");
    EXPECT_EQ(project.totals("unknown.example"), "{}");
    EXPECT_EQ(at(project.ask("get", {"--domain", "a.example", "--by", "age", "--where", "sex=f"}), "/by"),
              R"({"20s":{"totals":{"like":1,"view":1}},"30s":{"totals":{"view":1}}})");
    EXPECT_EQ(at(project.ask("top", {"--metric", "view", "--domain", "A.example", "--limit", "2"}), "/top"),
              R"([{"key":"https://A.example:8080/x","count":2},{"key":"a.example/z","count":1}])");
    const Json funnel = project.ask("funnel", {"--domain", "a.example"});
    EXPECT_EQ(at(funnel, "/steps/0/count") + " " + at(funnel, "/steps/1/rate") + " " +
                  at(funnel, "/steps/2/count"),
              "4 0.25 0");
}

TEST(CounterQueries, TopListsStayExactAsKeysOvertakeEachOther) {
    const CountedProject project;
    std::string lines;
    for (int key = 0; key < 2500; ++key) {
        lines += eventLine(currentInstant(), fmt::format("a.example/{:04}", key));
    }
    project.append("logs/a.log", lines);
    project.count();
    project.append("logs/a.log", eventLine(currentInstant(), "a.example/2499"));
    project.count();
    for (const Arguments& scope :
         {Arguments{"--limit", "3"}, Arguments{"--limit", "3", "--domain", "a.example"}}) {
        Arguments arguments{"--metric", "like"};
        arguments.append_range(scope);
        EXPECT_EQ(
            at(project.ask("top", arguments), "/top"),
            R"([{"key":"a.example/2499","count":2},{"key":"a.example/0000","count":1},{"key":"a.example/0001","count":1}])");
    }
}

TEST(CounterQueries, TopListsThatWereOffForAWhileAreStillRight) {
    const CountedProject project("top: false");
    project.append("logs/a.log", someLines(3));
    project.count();
    project.configure("");
    project.append("logs/a.log", eventLine(currentInstant(), "other"));
    project.count();
    EXPECT_EQ(at(project.ask("top", {"--metric", "like"}), "/top"),
              R"([{"key":"k","count":3},{"key":"other","count":1}])");
}

TEST(CounterQueries, MistakesAreNamed) {
    const CountedProject project("dimensions: age, distinct: uid, windows: {day: forever}");
    for (const auto& [arguments, message] : std::vector<std::pair<Arguments, std::string>>{
             {{"get", "d", "k"}, "is not under `counters`"},
             {{"get", "c", "k", "--window", "minute"}, "has no window \"minute\"; it has day"},
             {{"get", "c", "k", "--by", "uid"}, "has no dimension \"uid\""},
             {{"get", "c", "k", "--from", "yesterday"}, "\"yesterday\" is not a time"},
             {{"get", "c", "--from", "2024-02-01", "--to", "2024-01-01"}, "must be before"},
             {{"get", "c", "k", "--domain", "a.example"}, "not both"}}) {
        Arguments all{"counters"};
        all.append_range(arguments);
        const Output output = project.call(all);
        EXPECT_NE(output.status, 0);
        EXPECT_THAT(output.err, HasSubstr(message));
    }
    project.configure("dimensions: uid, distinct: uid");
    EXPECT_THAT(project.call({"validate"}).err, HasSubstr("anyone could query its values"));
}

} // namespace
} // namespace penstock
