#include "tests/plugins/sources/source_fixture.h"

namespace penstock {
namespace {

using namespace std::string_literals;
using CsvSource = SourceFixture;

constexpr const char* twoRows = "id BIGINT, name VARCHAR\n1|Ann\n2|Bob";

TEST_F(CsvSource, KeepsTextExact) {
    EXPECT_EQ(csv("a,b\n\"x,\"\"y\"\"\r\nz\",上海 👨‍🎨\n#not a comment, 5\" pipe \nnul\0,\\N\n"s),
              "a VARCHAR, b VARCHAR\nx,\"y\"\r\nz|上海 👨‍🎨\n#not a comment| 5\" pipe \nnul\0|\\N"s);
}

TEST_F(CsvSource, TellsNullFromEmpty) {
    EXPECT_EQ(csv("a,b\n,\"\"\n,\n", "empty_rows: keep"), "a VARCHAR, b VARCHAR\nNULL|\nNULL|NULL");
    EXPECT_EQ(csv("a,b\nNA,\"NA\"\n1,-\n", "nulls: [NA, '-']"), "a BIGINT, b VARCHAR\nNULL|NA\n1|NULL");
    EXPECT_EQ(csv("a,b\n\"\",\"NA\"\n\"1\",\"2\"\n", "nulls: [NA, ''], columns: {b: int}"),
              "a BIGINT, b INTEGER\nNULL|NULL\n1|2");
}

TEST_F(CsvSource, PassesOverASpreadsheetsEmptyRowsWithAWarning) {
    testing::internal::CaptureStderr();
    EXPECT_EQ(csv("a;b\r\n1;x\r\n;\r\n2;\r\n;\r\n;\"\""), "a BIGINT, b VARCHAR\n1|x\n2|NULL\nNULL|");
    EXPECT_TRUE(testing::internal::GetCapturedStderr().contains("a.csv:3: this row has only delimiters"));
}

TEST_F(CsvSource, ReadsCommonDialects) {
    for (const char* text :
         {"id,name\r\n1,Ann\r\n2,Bob\r\n", "id,name\r1,Ann\r2,Bob", "\xEF\xBB\xBFid,name\n1,Ann\r\n2,Bob\n",
          "id;name\n1;Ann\n2;Bob\n", "id\tname\n1\tAnn\n2\tBob\n", "id|name\n1|Ann\n2|Bob\n",
          "\"id\";\"name\"\n\"1\";\"Ann\"\n\"2\";\"Bob\"", "sep=:\r\nid:name\n1:Ann\n2:Bob\n",
          "id, name\n1, \"Ann\"\n2, Bob\n", "id,name,\n1,Ann,\n2,Bob,\n",
          "\nid ,name \n1,Ann\n\n  \n2,Bob\n\n"}) {
        EXPECT_EQ(csv(text), twoRows) << text;
    }
    EXPECT_EQ(csv("id^name\n1^Ann\n2^Bob\n", "delimiter: '^'"), twoRows);
}

TEST_F(CsvSource, IsNotMisledByDelimitersInValues) {
    EXPECT_EQ(csv("id;tags\n1;a,b\n2;c,d\n"), "id BIGINT, tags VARCHAR\n1|a,b\n2|c,d");
    EXPECT_EQ(csv("a,b\tc\nx,y\tz\n"), "a,b VARCHAR, c VARCHAR\nx,y|z");
    EXPECT_EQ(csv("a,b;c\nx,y;z\n"), R"(a.csv:1: both "," and ";" could part the fields; set `delimiter`)");
}

TEST_F(CsvSource, ReportsThePhysicalLine) {
    EXPECT_EQ(csv("a,b\r\n\"x\r\ny\nz\",1\r\n\r\n2,3,4\r\n5,6\r\n"),
              "a.csv:6: this row has 3 fields, but the header has 2");
    EXPECT_EQ(csv("a,b\n1\n2\n"), "a.csv:2: this row has 1 field, but the header has 2");
    EXPECT_EQ(csv("a,b\n\"x\ny\",\"z\n1,2\n"), "a.csv:3: a quote opens here and is never closed");
    EXPECT_EQ(csv("a,b\n1,\"x\n2,y\n3,\"z\"\n"),
              "a.csv:2: a quote opens here and is not closed: text follows the next quote, on line 4");
    EXPECT_EQ(csv("a,b\n1,\"x\"y\n"),
              "a.csv:2: text follows a closing quote; a quote inside quotes must be doubled");
    EXPECT_EQ(csv("a,b\r\n" + repeated("1,\"é\"\r\n", 300'000) + "1\r\n"),
              "a.csv:300002: this row has 1 field, but the header has 2");
}

TEST_F(CsvSource, SkipsATitleOnStrongEvidence) {
    EXPECT_EQ(csv("Staff\n\nid,name\n1,Ann\n2,Bob\n"), twoRows);
    EXPECT_EQ(csv("# exported today\nid,name\n1,Ann\n2,Bob\n"), twoRows);
    EXPECT_EQ(csv("Staff;\n;\nid;name\n1;Ann\n2;Bob\n"), twoRows);
    EXPECT_EQ(csv("\"open\nBy,me,today\nid,name\n1,Ann\n2,Bob\n", "skip: 2"), twoRows);
}

TEST_F(CsvSource, TakesNoHeaderForATitle) {
    for (const char* text :
         {"note\nhello, world\nfoo, 1\nbar, 2\n", "my note\nhello, world\nfoo, 1\nbar, 2\n",
          "id,,\nx,y,z\na,1,2\n", "user id,,\nx,y,z\na,1,2\n"}) {
        EXPECT_EQ(
            csv(text),
            "a.csv:1: the header seems to be line 2, not this one; set `skip: 1` if so, or `skip: 0` if not");
    }
    EXPECT_EQ(csv("id,,\nx,y,z\n", "skip: 0"), "id VARCHAR, column_2 VARCHAR, column_3 VARCHAR\nx|y|z");
}

TEST_F(CsvSource, AsksWhereTheHeaderIsInDoubt) {
    EXPECT_EQ(
        csv("Staff,,\nfirst,last,city\nAnn,Lee,Rome\n"),
        "a.csv:1: this looks like a title; set `skip` to the number of lines above the header, which is 0 "
        "if this is it");
    EXPECT_EQ(
        csv("By,me\n\nid,name,age\n1,Ann,30\n"),
        "a.csv:1: the header seems to be line 3, not this one; set `skip: 2` if so, or `skip: 0` if not");
    EXPECT_EQ(
        csv("name\nLee,Ann\nRay,Bob\n"),
        "a.csv:2: this row has 2 fields, but the header has 1; if the file starts with a title, set `skip` "
        "to the number of lines above the header, and if it has one column, set `delimiter` to a character "
        "that it lacks");
    EXPECT_EQ(csv("1,Ann\n2,Bob\n"),
              "a.csv:1: this looks like data, not a header; set `header: false` and list "
              "`columns`, or `header: true` if these are the names");
    EXPECT_EQ(csv("0,1\n2,3\n", "header: true"), "0 BIGINT, 1 BIGINT\n2|3");
    EXPECT_EQ(csv("city,2023\nRome,3\n"), "city VARCHAR, 2023 BIGINT\nRome|3");
}

TEST_F(CsvSource, TakesNamesFromColumnsWithoutAHeader) {
    const std::string settings = "header: false, columns: {id: bigint, name: string}";
    EXPECT_EQ(csv("1;Ann\n2;Bob\n", settings), twoRows);
    EXPECT_EQ(csv("1,Ann,x\n", settings), "a.csv:1: this row has 3 fields, but `columns` lists 2");
}

TEST_F(CsvSource, HandlesOddNames) {
    EXPECT_EQ(csv(",\"a \"\"b\"\"\",filename\n0,x,y\n"),
              "column_1 BIGINT, a \"b\" VARCHAR, filename VARCHAR\n0|x|y");
    EXPECT_EQ(csv("id,ID\n1,2\n"),
              "a.csv:1: two columns are named \"ID\"; to name them yourself, set `header: "
              "false` and `skip: 1`, and list `columns`");
}

TEST_F(CsvSource, ReadsEmptyLinesBetweenTheValuesOfOneColumnAsNull) {
    EXPECT_EQ(csv("id\r\n\r\n1\r\n\r\n\r\n2\r\n\r\n"), "id BIGINT\nNULL\n1\nNULL\nNULL\n2");
}

TEST_F(CsvSource, ReadsFilesWithoutRows) {
    EXPECT_EQ(csv("a,b", "columns: {b: date}"), "a VARCHAR, b DATE");
    EXPECT_EQ(csv("", "columns: {b: date}"), "b DATE");
    EXPECT_EQ(csv("\n"),
              "a.csv is empty, so its columns are not known; list them in `columns` to read it as a "
              "table without rows");
}

TEST_F(CsvSource, DecodesOnlyTheStatedEncoding) {
    const std::string shanghai = "city\nRome\n\xC9\xCF\xBA\xA3\n";
    const std::string hint =
        " text; set `encoding` to the file's own, such as gb18030, windows-1252 or utf-16";
    EXPECT_EQ(csv(shanghai, "encoding: gb18030"), "city VARCHAR\nRome\n上海");
    EXPECT_EQ(csv(shanghai), "a.csv:3: this line is not UTF-8" + hint);
    EXPECT_EQ(csv(shanghai, "encoding: ascii"), "a.csv:3: this line is not ascii" + hint);
    EXPECT_EQ(csv("a\n" + repeated("上海\n", 100'000) + "\xE4\xB8"),
              "a.csv:100002: this line is not UTF-8" + hint);
    EXPECT_EQ(csv("\xFF\xFEx\0\n\0\xE9\0"s, "encoding: utf-16"), "x VARCHAR\né");
    EXPECT_EQ(csv("a\n", "encoding: klingon"), "\"klingon\" is not an encoding; `iconv -l` lists them");
}

TEST_F(CsvSource, DecodesCharactersThatStraddleBlocks) {
    m_project.write("a.csv", "a\n" + repeated("\xC9\xCF\xBA\xA3\n", 100'000));
    EXPECT_EQ(showQuery("SELECT a, count(*) AS n FROM (" + must(open("a.csv", "encoding: gbk")).files.select +
                        ") GROUP BY a"),
              "a VARCHAR, n BIGINT\n上海|100000");
}

TEST_F(CsvSource, ReadsLongValuesAndRefusesWhatIsPastTheLimits) {
    m_project.write("a.csv", "a,b\n1,\"" + repeated("0123\"\"567\n", 500'000) + "\"\n");
    EXPECT_EQ(showQuery("SELECT length(b) AS n FROM (" + must(open("a.csv")).files.select + ")"),
              "n BIGINT\n4500000");
    EXPECT_EQ(csv("a,b\n1,\"" + std::string(65 << 20, 'x')),
              "a.csv:2: this row is longer than the limit of 64 MiB, or opens a quote that is never closed");
    EXPECT_EQ(csv(repeated("a,", 10'000) + "a\n"),
              "a.csv:1: this row has more than the limit of 10,000 columns");
}

} // namespace
} // namespace penstock
