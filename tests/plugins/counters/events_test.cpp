#include "tests/plugins/counters/counted_project.h"

namespace penstock {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

std::string countOf(const std::string& bytes, std::string_view more = "") {
    const CountedProject project(fmt::format("distinct: uid, sum: amount, {}", more));
    project.write("logs/a.log", bytes);
    project.count();
    const Json answer = project.ask("get", {"é,\"1\""});
    return fmt::format("{} {} {} {}", at(answer, "/totals"), at(answer, "/sums"), at(answer, "/distinct"),
                       project.problems());
}

TEST(CounterEvents, TheSameEventsCountTheSameHoweverTheyAreSaved) {
    const std::string noon = "2024-05-01T12:00:00Z";
    const std::string expected = R"({"buy":2} {"amount":{"buy":0.3}} 2 )";
    const std::string json = R"({"ts":1714564800,"url":"é,\"1\"","event":"buy","uid":7,"amount":0.1})"
                             "\n"
                             R"( { "amount" : "2e-1", "more": {"a": [1]}, "uid": "8", "event": "buy", )"
                             R"("url": "\u00e9,\"1\"", "ts": "2024-05-01 12:00:00" })";
    const std::string csv = "ts,url,event,uid,amount\n1714564800,\"é,\"\"1\"\"\",buy,7,0.1\n" + noon +
                            ",\"é,\"\"1\"\"\",buy,8,0.20\n";
    const std::string tsv = "1714564800\té,\"1\"\tbuy\t7\t0.1\n" + noon + "\té,\"1\"\tbuy\t8\t.2\n";
    for (const std::string& text : {json, csv, "TS\t Url\tevent\tuid\tamount\n" + tsv}) {
        EXPECT_EQ(countOf(text), expected) << text;
        EXPECT_EQ(countOf("\xEF\xBB\xBF" + replaceAll(text, "\n", "\r\n") + "\r\n"), expected) << text;
        EXPECT_EQ(countOf("\n" + replaceAll(text, "\n", "\n \n")), expected) << text;
    }
    EXPECT_EQ(countOf(tsv, "columns: [ts, url, event, uid, amount]"), expected);
    EXPECT_EQ(countOf(replaceAll(tsv, "\t", "^"), "delimiter: ^, columns: [ts, url, event, uid, amount]"),
              expected);
}

TEST(CounterEvents, BadLinesAreSetAsideWithTheirReasonsAndStopNothing) {
    const auto withTime = [](std::string_view time) {
        return fmt::format(R"({{"ts":{},"url":"k","event":"like"}})", time);
    };
    const std::string good = withTime("1714564800");
    const auto with = [&](std::string_view more) {
        return good.substr(0, good.size() - 1) + std::string(more) + "}";
    };
    const std::vector<std::pair<std::string, std::string>> cases{
        {"not json", "not a JSON object"},
        {good.substr(0, 30), "not one valid JSON object"},
        {good + good, "not one valid JSON object"},
        {with(R"(,"other":tru)"), "not one valid JSON object"},
        {with(",\"other\":\"\xFF\""), "not UTF-8"},
        {R"({"ts":1714564800,"event":"like"})", "\"url\" is missing"},
        {R"({"ts":1714564800,"url":{"a":1},"event":"like"})", "\"url\" is neither text nor a number"},
        {R"({"ts":1714564800,"url":"k","event":null})", "\"event\" is missing"},
        {withTime("0"), "before 1990"},
        {withTime("1714564800000"), "time_unit: ms"},
        {withTime("4000000000"), "more than a day ahead"},
        {withTime("1e400"), "nor ISO 8601"},
        {withTime("\"01/02/2024 10:00\""), "nor ISO 8601"},
        {with(R"(,"amount":"12,5")"), "\"amount\" is not a number"},
        {std::string(1 << 20, 'x'), "longer than 1 MiB"},
        {with(",\"other\":\"" + std::string(3 << 20, 'x') + "\""), "longer than 1 MiB"}};
    const CountedProject project("sum: amount");
    for (const auto& [line, reason] : cases) {
        project.append("logs/a.log", fmt::format("{}\n{}\n", good, line));
    }
    project.count();
    EXPECT_EQ(project.events(), std::ssize(cases));
    EXPECT_EQ(at(project.ask("status"), "/tailers/0/bad_lines"), std::to_string(cases.size()));
    EXPECT_EQ(project.problems(), "EventsSetAside");
    const std::string kept = project.read(".penstock/counters/c/set-aside.jsonl");
    const auto records = split(trimmed(kept), '\n');
    ASSERT_EQ(records.size(), cases.size());
    for (std::size_t i = 0; i < cases.size(); ++i) {
        const Json record = parseJson(records[i]).value();
        EXPECT_THAT(at(record, "/reason"), HasSubstr(cases[i].second));
        EXPECT_EQ(at(record, "/line").substr(0, 20), cases[i].first.substr(0, 20));
    }
}

TEST(CounterEvents, TabsNeedNoQuotesAndAMissingColumnIsNamed) {
    const CountedProject project("sum: amount");
    project.append("logs/a.log", "ts\turl\tevent\tamout\n1714564800\t\"red\" shoes\tbuy\t1\n");
    EXPECT_THAT(project.count(), HasSubstr(R"(has no column "amount"; did you mean "amout"?)"));
    EXPECT_EQ(project.totals("\"red\" shoes"), R"({"buy":1})");
}

TEST(CounterEvents, SumsKeepEveryDigit) {
    const CountedProject project("sum: amount");
    for (const char* const amount :
         {"999999999999999.000000000001", "999999999999999", "-0.1", "0.30000000000000004", "null"}) {
        project.append("logs/a.log",
                       eventLine(currentInstant(), "k", "buy", "u", fmt::format(R"(,"amount":{})", amount)));
    }
    project.count();
    EXPECT_THAT(project.ok({"counters", "get", "c", "k"}),
                HasSubstr(R"("totals":{"buy":5},"sums":{"amount":{"buy":1999999999999998.200000000001}})"));
}

TEST(CounterEvents, NestedFieldsAndMillisecondsCanBeNamed) {
    const CountedProject project;
    project.settings("counters: {c: {logs: logs, time: meta.at, time_unit: ms, key: page.url}}");
    project.append("logs/any", R"({"meta":{"at":1714564800999},"page":{"url":"k"},"url":"other"})");
    project.count();
    EXPECT_EQ(at(project.ask("get", {"k", "--window", "day"}), "/series"),
              R"([{"start":"2024-05-01T00:00:00+00:00","totals":{"events":1}}])");
}

TEST(CounterEvents, AKeyIsOnlyText) {
    const CountedProject project("archive: 1d");
    const std::vector<std::string> keys{
        "a b", "a b p1", "'); DROP TABLE rows; --", "line\nbreak\x1f\x01\"", "http://x.example/ü?a=%20&b",
        "*",   " "};
    for (const std::string& key : keys) {
        project.append("logs/a.log", eventLine(currentInstant(), key, key));
    }
    project.count();
    for (const std::string& key : keys) {
        EXPECT_EQ(project.ask("get", {key}).at("totals"), (JsonObject{{key, 1}})) << key;
        EXPECT_EQ(at(project.ask("top", {"--metric", key}), "/top/0/key"), key);
    }
    EXPECT_EQ(project.rows("SELECT count(*) FROM events.c WHERE key = (event->>'url') AND metric = key"),
              "7");
}

} // namespace
} // namespace penstock
