#include "core/model/text.h"
#include "tests/plugins/sources/source_fixture.h"

namespace penstock {
namespace {

class SourceTypes : public SourceFixture {
protected:
    /// The type and values of a column `v`, whose values are given and shown with `;` between them.
    std::string column(std::string_view values, const std::string& settings = {}) {
        const std::string shown = csv("v\n" + replaceAll(values, ";", "\n"), "delimiter: '|', " + settings);
        return replaceAll(shown.starts_with("v ") ? shown.substr(2) : shown, "\n", ";");
    }

    std::string declared(const std::string& type, std::string_view values) {
        return column(values, "columns: {v: '" + type + "'}");
    }
};

TEST_F(SourceTypes, InfersNumbersWithoutLosingDigits) {
    EXPECT_EQ(column("9007199254740993;-9223372036854775808;0"),
              "BIGINT;9007199254740993;-9223372036854775808;0");
    EXPECT_EQ(column("9223372036854775808"), "DECIMAL(38,0);9223372036854775808");
    EXPECT_EQ(column("99999999999999.99;1;-.5"), "DECIMAL(18,2);99999999999999.99;1.00;-0.50");
    EXPECT_EQ(column("0.10000000000000001;100"), "DECIMAL(38,17);0.10000000000000001;100.00000000000000000");
    EXPECT_EQ(column("1e-2;9007199254740993"), "DECIMAL(18,2);0.01;9007199254740993.00");
    EXPECT_EQ(column(repeated("1", 39)), "VARCHAR;" + repeated("1", 39));
}

TEST_F(SourceTypes, InfersDoubleOnlyForWhatFloatsPrint) {
    EXPECT_EQ(column("1.5e-300;2.5"), "DOUBLE;1.5e-300;2.5");
    EXPECT_EQ(column("0.30000000000000004;120.5"), "DOUBLE;0.30000000000000004;120.5");
    EXPECT_EQ(column("NaN;-inf;1"), "DOUBLE;NaN;-Infinity;1");
    EXPECT_EQ(column("NaN;9007199254740993"), "VARCHAR;NaN;9007199254740993");
    EXPECT_EQ(column("1.5e999"), "VARCHAR;1.5e999");
}

TEST_F(SourceTypes, KeepsCodesAsText) {
    for (const std::string values : {"1;007", "1;+861234", "12E3;45", "1; 2", "1,234;5", "1.2.3", "Nan",
                                     "1;true", "2024-02-30", "2024-01-31;5", "10:30:00", "1/2/24", "0x1F"}) {
        EXPECT_EQ(column(values), "VARCHAR;" + values);
    }
}

TEST_F(SourceTypes, InfersFromEveryValueOfEveryFile) {
    m_project.write("in/a.csv", "a,b,c\n" + repeated("1,1,1\n", 300'000) + "12.5,007,1\n");
    m_project.write("in/b.csv", "a,b,c\n2,2,x\n");
    EXPECT_EQ(showQuery(must(open("in")).files.select + " OFFSET 299999"),
              "a DECIMAL(18,1), b VARCHAR, c VARCHAR\n1.0|1|1\n12.5|007|1\n2.0|2|x");
}

TEST_F(SourceTypes, InfersBooleansAndTimes) {
    EXPECT_EQ(column("true;FALSE"), "BOOLEAN;true;false");
    EXPECT_EQ(column("2024-02-29;2024/1/5"), "DATE;2024-02-29;2024-01-05");
    EXPECT_EQ(column("2024-01-31 10:30:00.5;2024-01-31"),
              "TIMESTAMP;2024-01-31T10:30:00.5;2024-01-31T00:00:00");
    EXPECT_EQ(column("2024-01-31T10:30:00.123456789"), "TIMESTAMP_NS;2024-01-31T10:30:00.123456789");
    EXPECT_EQ(column("2024-01-31T10:30:00+0800;2024-01-31T10:30:00Z;2024-01-31 10:30:00-03"),
              "TIMESTAMPTZ;2024-01-31T02:30:00Z;2024-01-31T10:30:00Z;2024-01-31T13:30:00Z");
    EXPECT_EQ(column("2024-01-31T10:30Z;2024-01-31 10:30:00 -03:30"),
              "TIMESTAMPTZ;2024-01-31T10:30:00Z;2024-01-31T14:00:00Z");
    for (const std::string values :
         {"2024-01-31T10:30:00Z;2024-01-31T10:30:00", "2024-01-31T10:30:00.123456789Z"}) {
        EXPECT_EQ(column(values), "VARCHAR;" + values);
    }
}

TEST_F(SourceTypes, NeverGuessesTheOrderOfDayAndMonth) {
    EXPECT_EQ(column("03/03/2024;01/02/2024"),
              "a.csv:3: column \"v\": \"01/02/2024\" can be read two ways; set `dates: day-first` or `dates: "
              "month-first`, or declare the column a string");
    EXPECT_EQ(column("01/02/2024", "dates: day-first"), "DATE;2024-02-01");
    EXPECT_EQ(column("01/02/2024", "dates: month-first"), "DATE;2024-01-02");
    EXPECT_EQ(column("01.02.2024;13.02.2024"), "DATE;2024-02-01;2024-02-13");
    EXPECT_EQ(column("1/2/2024 12:05 AM;1/13/2024 6:05:09 PM"),
              "TIMESTAMP;2024-01-02T00:05:00;2024-01-13T18:05:09");
    EXPECT_EQ(declared("string", "01/02/2024"), "VARCHAR;01/02/2024");
    EXPECT_EQ(column("13/01/2024;01/13/2024"),
              "a.csv:3: column \"v\": \"01/13/2024\" is month-first, but "
              "\"13/01/2024\" at a.csv:2 is day-first; declare the column a string");
    EXPECT_EQ(
        column("01/13/2024", "dates: day-first"),
        "a.csv:2: column \"v\": \"01/13/2024\" is not day-first, as `dates` says; correct that, or declare "
        "the column a string");
}

TEST_F(SourceTypes, NeverGuessesTheDecimalMark) {
    EXPECT_EQ(csv("a;b\nx;1.234\n"),
              "a.csv:2: column \"b\": \"1.234\" can be read two ways; set `decimal: point` if "
              "it has a fraction, or `decimal: comma` if the point parts thousands");
    EXPECT_EQ(csv("a;b\n0.5;1.234\n"), "a DECIMAL(18,1), b DECIMAL(18,3)\n0.5|1.234");
    EXPECT_EQ(csv("a,b\nx,1.234\n"), "a VARCHAR, b DECIMAL(18,3)\nx|1.234");
    EXPECT_EQ(column("1.234;-1 234,5;7,25", "decimal: comma"), "DECIMAL(18,2);1234.00;-1234.50;7.25");
    EXPECT_EQ(column("1,234;1,234,567", "decimal: point"), "BIGINT;1234;1234567");
    EXPECT_EQ(column("12.5;1", "decimal: comma"), "VARCHAR;12.5;1");
    EXPECT_EQ(column("12,5;1", "decimal: point"), "VARCHAR;12,5;1");
}

TEST_F(SourceTypes, TakesMoreSpellingsForADeclaredType) {
    EXPECT_EQ(declared("tinyint", "007; +1 ;12.0;1e2;-128"), "TINYINT;7;1;12;100;-128");
    EXPECT_EQ(declared("decimal(4,2)", "12.500;1234e-2"), "DECIMAL(4,2);12.50;12.34");
    EXPECT_EQ(declared("double", "0.1;0.10000000000000001;nan"), "DOUBLE;0.1;0.1;NaN");
    EXPECT_EQ(declared("boolean", "Y;0;true"), "BOOLEAN;true;false;true");
    EXPECT_EQ(declared("date", "20240131;2024-01-31 00:00:00"), "DATE;2024-01-31;2024-01-31");
    EXPECT_EQ(declared("timestamptz", "2024-01-31 10:00:00"), "TIMESTAMPTZ;2024-01-31T15:00:00Z");
    EXPECT_EQ(declared("json", R"({"a": 1e400};2)"), R"(JSON;{"a": 1e400};2)");
}

TEST_F(SourceTypes, RefusesWhatADeclaredTypeWouldChange) {
    const std::vector<std::array<std::string, 3>> cases{
        {"bigint", "12.5", ""},
        {"bigint", "9223372036854775808", ""},
        {"tinyint", "128", ""},
        {"decimal(4,2)", "1.005", ""},
        {"decimal(4,2)", "100", ""},
        {"double", "9007199254740993", ""},
        {"double", "1e-400", ""},
        {"float", "16777217", ""},
        {"boolean", "2", ""},
        {"json", "[1", ""},
        {"json", "1],[2", ""},
        {"date", "2024-01-31 00:00:01", ""},
        {"timestamp", "2024-01-31 00:00:00.0000001", ""},
        {"timestamp", "2024-01-31T00:00:00Z", "; it has an offset, which only timestamptz keeps"},
        {"timestamptz", "2024-03-10 02:30:00", "; the clocks skip that time in America/New_York"},
        {"int", "n/a", "; if it stands for NULL, list it in `nulls`"},
        {"int", "1,234", "; set `decimal: comma` or `decimal: point` to say how numbers are written"}};
    for (const auto& [type, value, hint] : cases) {
        EXPECT_EQ(declared(type, value),
                  fmt::format(R"(a.csv:2: column "v": "{}" does not fit {}{})", value, type, hint));
    }
}

TEST_F(SourceTypes, ReportsTheFirstValueThatDoesNotFit) {
    const std::string rows = repeated("1,1\n", 130'000);
    EXPECT_EQ(csv("a,b\n" + rows + "1,0.5\n1.5,1\n" + rows + "2.5,1\n", "columns: {a: int, B: int}"),
              R"(a.csv:130002: column "b": "0.5" does not fit int)");
}

TEST_F(SourceTypes, SuggestsANameForADeclaredColumnThatIsMissing) {
    EXPECT_EQ(csv("id,amount\n1,2\n", "columns: {amuont: int}"),
              R"(a.csv has no column "amuont", which `columns` declares; did you mean "amount"?)");
}

} // namespace
} // namespace penstock
