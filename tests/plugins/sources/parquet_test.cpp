#include "core/io/fingerprint.h"
#include "tests/plugins/sources/source_fixture.h"

namespace penstock {
namespace {

class ParquetSource : public SourceFixture {
protected:
    Path write(const Path& name, const std::string& select) {
        const Path draft = m_scratch->plainPath() / "draft.parquet";
        must(m_database->run(fmt::format("COPY ({}) TO '{}'", select, draft.native())));
        return m_project.write(name, must(readFile(draft)));
    }

    std::string cast(const std::string& value, const std::string& type) {
        write("a.parquet", "SELECT " + value + " AS v");
        return show("a.parquet", "columns: {v: '" + type + "'}");
    }
};

TEST_F(ParquetSource, IsReadInPlace) {
    const Path file = write("in/dt=2024-01-31/[a].parquet", "SELECT 1.50 AS a, [1, 2] AS b");
    const std::string identity = must(fileIdentity(file));
    const OpenSource source = must(open("in"));
    EXPECT_EQ(showQuery(source.files.select), "a DECIMAL(3,2), b INTEGER[], dt DATE\n1.50|[1,2]|2024-01-31");
    EXPECT_EQ(source.filesInPlace, (std::vector{std::pair(file, identity)}));
    EXPECT_EQ(must(fileIdentity(file)), identity);
    EXPECT_FALSE(pathExists(m_cache));
}

TEST_F(ParquetSource, MatchesColumnsByName) {
    write("in/1.parquet", "SELECT 1::BIGINT AS a, 'x' AS b");
    write("in/2.parquet", "SELECT true AS c, 0.5::DOUBLE AS A");
    EXPECT_EQ(show("in"), "a DOUBLE, b VARCHAR, c BOOLEAN\n1|x|NULL\n0.5|NULL|true");
    write("in/3.parquet", "SELECT 9007199254740993 AS a, 'y' AS b");
    EXPECT_EQ(show("in"),
              "column \"a\" is DOUBLE in in/2.parquet and BIGINT in in/3.parquet, and no one type holds "
              "their values unchanged; declare its type in `columns`");
    EXPECT_EQ(
        show("in", "columns: {a: 'decimal(20,2)'}"),
        "a DECIMAL(20,2), b VARCHAR, c BOOLEAN\n1.00|x|NULL\n0.50|NULL|true\n9007199254740993.00|y|NULL");
}

TEST_F(ParquetSource, TurnsNumbersIntoTextOnlyWhenTold) {
    write("in/1.parquet", "SELECT 9 AS v, 1 AS file_index");
    write("in/2.parquet", "SELECT NULL::VARCHAR AS v, 70.5 AS file_index");
    EXPECT_EQ(show("in"), "v INTEGER, file_index DECIMAL(18,1)\n9|1.0\nNULL|70.5");
    write("in/3.parquet", "SELECT '007' AS v");
    EXPECT_TRUE(
        show("in").starts_with("column \"v\" is INTEGER in in/1.parquet and VARCHAR in in/3.parquet"));
    EXPECT_EQ(show("in", "columns: {v: string}"),
              "v VARCHAR, file_index DECIMAL(18,1)\n9|1.0\nNULL|70.5\n007|NULL");
}

TEST_F(ParquetSource, HoldsItsOwnColumnToItsFolder) {
    write("in/dt=2024-01-01/n=02/a.parquet", "SELECT 1 AS id, TIMESTAMP '2024-01-01' AS dt, 2 AS n");
    write("in/dt=2024-01-02/n=03/a.parquet", "SELECT 2 AS id");
    EXPECT_EQ(show("in"), "id INTEGER, dt DATE, n VARCHAR\n1|2024-01-01|02\n2|2024-01-02|03");
    write("in/dt=2024-01-03/n=1.5/a.parquet", "SELECT 3 AS id, 2 AS n");
    EXPECT_TRUE(show("in").starts_with(
        R"(in/dt=2024-01-03/n=1.5/a.parquet: column "n" holds "2", but the file's folder says "1.5")"));
}

TEST_F(ParquetSource, NamesTheFileInAnErrorOfTheQuery) {
    write("a.parquet", "SELECT 1 AS v");
    const OpenSource source = must(open("a.parquet"));
    m_project.write("a.parquet", "no longer Parquet");
    EXPECT_EQ(showQuery(source.files.select),
              "Invalid Input Error: No magic bytes found at end of file 'a.parquet'");
}

TEST_F(ParquetSource, CastsToDeclaredTypes) {
    EXPECT_EQ(cast("12.0::DOUBLE", "int"), "v INTEGER\n12");
    EXPECT_EQ(cast("0.1::DOUBLE", "decimal(4,2)"), "v DECIMAL(4,2)\n0.10");
    EXPECT_EQ(cast("'12.5'", "decimal(4,2)"), "v DECIMAL(4,2)\n12.50");
    EXPECT_EQ(cast("NULL::VARCHAR", "date"), "v DATE\nNULL");
    EXPECT_EQ(cast("TIMESTAMP '2024-01-31'", "date"), "v DATE\n2024-01-31");
    EXPECT_EQ(cast("encode('上海')", "string"), "v VARCHAR\n上海");
}

TEST_F(ParquetSource, FailsRatherThanRound) {
    const std::string place = "Invalid Input Error: a.parquet: column \"v\": ";
    EXPECT_EQ(cast("12.5", "int"), place + "\"12.5\" does not fit int");
    EXPECT_EQ(cast("'12.5'", "int"), place + "\"12.5\" does not fit int");
    EXPECT_EQ(cast("300", "tinyint"), place + "\"300\" does not fit tinyint");
    EXPECT_EQ(cast("9007199254740993", "double"), place + "\"9007199254740993\" does not fit double");
    EXPECT_EQ(cast("TIMESTAMP '2024-01-31 10:00'", "date"),
              place + "\"2024-01-31 10:00:00\" does not fit date");
    EXPECT_EQ(cast("'01/02/2024'", "date"),
              place + "\"01/02/2024\" can be read two ways; set `dates: day-first` or `dates: month-first`");
}

TEST_F(ParquetSource, NamesWhatIsWrong) {
    write("in/1.parquet", "SELECT 1 AS amount");
    EXPECT_EQ(show("in", "columns: {amout: int}"),
              R"(in/1.parquet has no column "amout", which `columns` declares; did you mean "amount"?)");
    m_project.write("in/2.parquet", "amount\n1\n2\n3\n4\n5\n");
    EXPECT_EQ(show("in"), "Invalid Input Error: No magic bytes found at end of file 'in/2.parquet'");
}

} // namespace
} // namespace penstock
