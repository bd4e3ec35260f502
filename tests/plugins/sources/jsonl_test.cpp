#include "tests/plugins/sources/source_fixture.h"

namespace penstock {
namespace {

using JsonlSource = SourceFixture;

TEST_F(JsonlSource, KeepsEveryDigit) {
    EXPECT_EQ(jsonl(R"({"a": 99999999999999.99 , "b": 12345678901234567890123, "c": 1e2, "d": true})"),
              "a DECIMAL(18,2), b DECIMAL(38,0), c BIGINT, d BOOLEAN\n"
              "99999999999999.99|12345678901234567890123|100|true");
}

TEST_F(JsonlSource, KeepsStringsAsTextUnlessTheyAreTimes) {
    EXPECT_EQ(jsonl(R"({"a": "12", "b": "true", "c": "2024-01-31", "d": "\u4e0a\n\"\ud83d\ude00"})"),
              "a VARCHAR, b VARCHAR, c DATE, d VARCHAR\n12|true|2024-01-31|上\n\"😀");
    EXPECT_EQ(jsonl(R"({"a": "12.50", "b": "-"})", "columns: {a: 'decimal(4,2)'}, nulls: '-'"),
              "a DECIMAL(4,2), b VARCHAR\n12.50|NULL");
}

TEST_F(JsonlSource, UnitesKeys) {
    EXPECT_EQ(jsonl("{\"a\": 1, \"b\": \"\"}\r\n\r\n{}\r\n{\"c\": 2, \"b\": null, \"A\": 3}\r\n"),
              "a BIGINT, b VARCHAR, c BIGINT\n1||NULL\nNULL|NULL|NULL\n3|NULL|2");
}

TEST_F(JsonlSource, FindsAKeyThatFirstComesLate) {
    m_project.write("a.jsonl",
                    repeated("{}\n", 130'000) + repeated("{\"a\":1}\n", 130'000) + "{\"b\":0.5}\n");
    EXPECT_EQ(showQuery("SELECT count(*) AS n, count(a) AS a, max(b) AS b FROM (" +
                        must(open("a.jsonl")).files.select + ")"),
              "n BIGINT, a BIGINT, b DECIMAL(18,1)\n260001|130000|0.5");
}

TEST_F(JsonlSource, KeepsNestedValuesAsTheyAreWritten) {
    EXPECT_EQ(jsonl(R"({"a": {"x": [1.10, 123456789012345678901234, "]"]} , "b": []})"),
              "a JSON, b JSON\n"
              R"({"x": [1.10, 123456789012345678901234, "]"]}|[])");
    EXPECT_EQ(jsonl("{\"a\": [1]}\n{\"a\": \"x\"}"), "a VARCHAR\n[1]\nx");
    EXPECT_EQ(jsonl("{\"a\": [1]}\n{\"a\": \"x\"}", "columns: {a: json}"), "a JSON\n[1]\n\"x\"");
}

TEST_F(JsonlSource, ReportsABadLine) {
    for (const std::string line :
         {"{'a': 1}", "{@a@: 1", "{@a@: 01}", "{@a@: 1.}", "{@a@: tru}", "{@a@: NaN}", "{@a@: 1,}", "{@a@: }",
          "{@a@: [1 2]}", "{@a@: {@b@}}", "{@a@: [}", "{@a@: @x}", "{@a@: 1 2}", "{@a@: [{@b@: nul}]}",
          "{@a@: {}", "{@a@: [[1]}", "{@a@: @\\x@}", "{"}) {
        std::string text = line;
        std::ranges::replace(text, '@', '"');
        EXPECT_EQ(jsonl("{\"a\": 1}\n\n" + text + "\n{\"a\": 2}\n"),
                  "a.jsonl:3: this line is not valid JSON: \"" + text + "\"");
    }
    EXPECT_EQ(jsonl("{\"a\": 1}\n[1]\n"), "a.jsonl:2: this line is not a JSON object: \"[1]\"");
    EXPECT_EQ(jsonl("{\"a\": 1}{\"a\": 2}\n"),
              "a.jsonl:1: text follows the object; put one object on each line");
    EXPECT_EQ(jsonl("{\"a\": null, \"A\": 2}\n"), "a.jsonl:1: the key \"A\" is here twice; SQL ignores case");
    EXPECT_EQ(jsonl("{\"a\": 1}\n{\"a\": 1.5}\n", "columns: {a: int}"),
              R"(a.jsonl:2: column "a": "1.5" does not fit int)");
}

TEST_F(JsonlSource, SaysWhenTheFileIsPlainJson) {
    const std::string need = ", but a source needs JSON Lines: one whole object on each line";
    EXPECT_EQ(jsonl("[{\"a\": 1}]"), "a.jsonl:1: the file holds a JSON array" + need);
    EXPECT_EQ(jsonl("{\n  \"a\": 1\n}\n"), "a.jsonl:1: the file holds an object over several lines" + need);
}

TEST_F(JsonlSource, RefusesWhatIsPastTheLimits) {
    EXPECT_EQ(jsonl("{\"a\":" + repeated("[", 100'000) + repeated("]", 100'000) + "}"),
              "a.jsonl:1: values are nested deeper than the limit of 500");
    std::string line = "{\"a\":1";
    for (int i = 0; i < 10'000; ++i) {
        line += fmt::format(",\"k{}\":1", i);
    }
    EXPECT_EQ(jsonl(line + "}"), "a.jsonl:1: the file has more than the limit of 10,000 keys");
}

TEST_F(JsonlSource, ReadsManyKeysThatFewLinesHave) {
    std::string lines;
    for (int i = 0; i < 20'000; ++i) {
        lines += fmt::format("{{\"id\":{0},\"k{1}\":{0}{2}}}\n", i, i % 1000, i == 5 ? R"(,"s":"")" : "");
    }
    m_project.write("in/1.jsonl", lines);
    m_project.write("in/2.jsonl", R"({"id":-1,"k7":0.5})");
    const std::string select = must(open("in")).files.select;
    EXPECT_EQ(
        showQuery("SELECT count(*) AS n, sum(k7) AS a, max(k999) AS b, count(s) AS c FROM (" + select + ")"),
        "n BIGINT, a DECIMAL(38,1), b BIGINT, c BIGINT\n20001|190140.5|19999|1");
    EXPECT_EQ(showQuery("SELECT id FROM (" + select + ") WHERE k8 = 19008"), "id BIGINT\n19008");
}

} // namespace
} // namespace penstock
