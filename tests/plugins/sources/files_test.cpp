#include "tests/plugins/sources/source_fixture.h"

namespace penstock {
namespace {

using SourceFiles = SourceFixture;

TEST_F(SourceFiles, WalksAFolderAndMatchesColumnsByName) {
    m_project.write("in/1.csv", "a,b\n1,x\n");
    m_project.write("in/2.TSV.gz", gzipped("B\tc\ny\ttrue\n"));
    m_project.write("in/deep/3.txt", "b;a\nz;3\n");
    m_project.write("in/empty.csv", "");
    for (const char* hidden : {"in/_SUCCESS", "in/.1.csv.crc", "in/_temporary/4.csv"}) {
        m_project.write(hidden, "\xFF");
    }
    for (const char* pattern : {"in", "in/", "in/*"}) {
        EXPECT_EQ(show(pattern), "a BIGINT, b VARCHAR, c BOOLEAN\n1|x|NULL\nNULL|y|true\n3|z|NULL");
    }
}

TEST_F(SourceFiles, ReadsAHiddenNameThatThePatternSpellsOut) {
    m_project.write("_in/_a.csv", "a\n1\n");
    EXPECT_EQ(show("_in/_*.csv"), "a BIGINT\n1");
    EXPECT_EQ(show("_in/_a.csv"), "a BIGINT\n1");
}

TEST_F(SourceFiles, MakesColumnsOfPartitionFolders) {
    m_project.write("env=prod/dt=2024-01-31/shop=007/a.csv", "a\n1\n");
    m_project.write("env=prod/dt=2024-02-01/shop=__HIVE_DEFAULT_PARTITION__/a=b.csv", "a\n2\n");
    m_project.write("env=prod/dt=2024-02-02/shop=a%2Fb/a.csv", "a\n3\n");
    for (const char* pattern : {"env=prod", "env=prod/dt=*", "env=prod/*/*/*.csv"}) {
        EXPECT_EQ(show(pattern),
                  "a BIGINT, dt DATE, shop VARCHAR\n1|2024-01-31|007\n2|2024-02-01|NULL\n3|2024-02-02|a/b");
    }
    EXPECT_EQ(show("env=prod/dt=2024-01-31"), "a BIGINT, shop VARCHAR\n1|007");
}

TEST_F(SourceFiles, HoldsAFilesOwnColumnToItsFolder) {
    m_project.write("in/dt=2024-01-01/a.csv", "id,DT\n1,2024-01-01\n");
    m_project.write("in/dt=2024-01-02/a.csv", "id\n2\n");
    EXPECT_EQ(show("in"), "id BIGINT, dt DATE\n1|2024-01-01\n2|2024-01-02");
    m_project.write("in/dt=2024-01-03/a.csv", "id,dt\n3,2024-01-02 23:59:00\n");
    EXPECT_TRUE(
        show("in").starts_with(R"(in/dt=2024-01-03/a.csv: column "dt" holds "2024-01-02 23:59:00", but )"
                               R"(the file's folder says "2024-01-03")"));
    EXPECT_EQ(show("in/dt=2024-01-03"), "id BIGINT, dt TIMESTAMP\n3|2024-01-02T23:59:00");
}

TEST_F(SourceFiles, MatchesAnyDepthWithTwoStars) {
    m_project.write("in/1.csv", "a\n1\n");
    m_project.write("in/x/2.csv", "a\n2\n");
    m_project.write("in/x/y/z/3.csv", "a\n3\n");
    m_project.write("in/x/_temporary/y/4.csv", "a\n4\n");
    for (const char* pattern : {"in/**/*.csv", "in/**", "**/*.csv", "in/**/**/*"}) {
        EXPECT_EQ(show(pattern), "a BIGINT\n1\n2\n3") << pattern;
    }
    EXPECT_EQ(show("in/**/y/**/*.csv"), "a BIGINT\n3");
    EXPECT_TRUE(show("in/**.csv").starts_with("`**` must stand alone"));
    m_project.write("parts/y=1/m=2/a.csv", "a\n1\n");
    EXPECT_EQ(show("parts/**/a.csv"), "a BIGINT, y BIGINT, m BIGINT\n1|1|2");
    std::filesystem::create_directory_symlink("..", m_project.path() / "in/x/loop");
    EXPECT_TRUE(show("in/**/*.csv").ends_with("in/x/loop is a link to a folder that holds it"));
}

TEST_F(SourceFiles, ChecksDeclaredPartitionColumns) {
    m_project.write("in/dt=20240131/part-0", "1,x\n");
    const std::string settings = "format: csv, header: false, columns: {a: int, b: string, dt: date}";
    EXPECT_EQ(show("in", settings), "a INTEGER, b VARCHAR, dt DATE\n1|x|2024-01-31");
    m_project.write("in/dt=20240132/part-0", "1,x\n");
    EXPECT_EQ(show("in", settings), R"(in/dt=20240132/part-0: column "dt": "20240132" does not fit date)");
    m_project.write("in/stray", "1,x\n");
    EXPECT_EQ(show("in", settings),
              "in/dt=20240131/part-0 and in/stray are not partitioned by the same columns");
}

TEST_F(SourceFiles, TakesAbsolutePathsAndEscapedWildcards) {
    m_project.write("it's [1]*.csv", "a\n1\n");
    EXPECT_EQ(show(R"(it's \[1]\*.csv)"), "a BIGINT\n1");
    must(writeFile(m_scratch->path() / "b.csv", "b\n2\n"));
    EXPECT_EQ(show(m_scratch->plainPath() / "b.csv"), "b BIGINT\n2");
}

TEST_F(SourceFiles, SaysWhatItCannotFindOrRead) {
    m_project.write("done/_SUCCESS", "");
    m_project.write("in/a.csv", "a\n1\n");
    m_project.write("in/b.jsonl", "{}\n");
    m_project.write("c.xlsx", "");
    m_project.write("delta/_delta_log/0.json", "");
    EXPECT_EQ(show("drop/*.csv"), "no file matches drop/*.csv");
    EXPECT_EQ(show("done"), "no file matches done");
    EXPECT_EQ(show("in"), "in/a.csv and in/b.jsonl are of different formats; narrow `path` to one of them");
    EXPECT_EQ(show("c.xlsx"), "the name of c.xlsx does not tell its format; set `format` to csv, jsonl, "
                              "parquet, orc or hive-text, or narrow `path` to leave it out");
    EXPECT_EQ(show("in/a.csv", "escape: x"), "`escape` applies only to hive-text files");
    EXPECT_EQ(show("in/a.csv", "columns: {a: array<int>}"),
              "column \"a\": CSV and JSON Lines have no type array<int>; use json or string");
    EXPECT_EQ(show("in/b.jsonl", "header: true"), "`header` applies only to CSV files");
    EXPECT_EQ(show("delta"),
              "delta is a Delta Lake or Hudi table, whose files also hold deleted rows; export it first");
    std::filesystem::create_directory_symlink(".", m_project.path() / "in/loop");
    EXPECT_EQ(show("in"), "in/loop is a link to a folder that holds it");
}

TEST_F(SourceFiles, ReadsEveryGzipMemberAndRefusesDamage) {
    const auto read = [&](const std::string& bytes) {
        m_project.write("a.csv.gz", bytes);
        return show("a.csv.gz");
    };
    const std::string packed = gzipped("a\n1\n");
    std::string wrongSum = packed;
    wrongSum[packed.size() - 8] ^= 1;
    EXPECT_EQ(read(packed + gzipped("2\n")), "a BIGINT\n1\n2");
    EXPECT_EQ(read(packed.substr(0, packed.size() - 1)), "a.csv.gz is cut short: its gzip data has no end");
    EXPECT_EQ(read(""), "a.csv.gz is cut short: its gzip data has no end");
    EXPECT_EQ(read(wrongSum), "a.csv.gz is not sound gzip data: incorrect data check");
    EXPECT_EQ(read(packed + "2\n"), "a.csv.gz is not sound gzip data: incorrect header check");
}

} // namespace
} // namespace penstock
