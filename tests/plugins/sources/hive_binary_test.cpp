#include "tests/plugins/sources/source_fixture.h"

#include <arrow/adapters/orc/adapter.h>
#include <arrow/io/memory.h>
#include <arrow/json/from_string.h>
#include <arrow/table.h>
#include <cstring>
#include <parquet/api/writer.h>

namespace penstock {
namespace {

using OrcOptions = arrow::adapters::orc::WriteOptions;

struct JsonColumn {
    std::string name;
    std::shared_ptr<arrow::DataType> type;
    std::string values;
};

struct JulianTime {
    std::int32_t day;
    std::int64_t nanosecond;
};

constexpr std::int32_t dayOf1970 = 2'440'588;
constexpr std::int32_t lastDayOf9999 = 5'373'484;

class HiveBinary : public SourceFixture {
protected:
    Path writeOrc(const Path& name, const std::vector<JsonColumn>& columns, const OrcOptions& options = {}) {
        arrow::FieldVector fields;
        arrow::ArrayVector arrays;
        for (const auto& [column, type, values] : columns) {
            fields.push_back(arrow::field(column, type));
            arrays.push_back(arrow::json::ArrayFromJSONString(type, values).ValueOrDie());
        }
        const auto output = arrow::io::BufferOutputStream::Create().ValueOrDie();
        const auto writer = arrow::adapters::orc::ORCFileWriter::Open(output.get(), options).ValueOrDie();
        EXPECT_TRUE(writer->Write(*arrow::Table::Make(arrow::schema(fields), arrays)).ok());
        EXPECT_TRUE(writer->Close().ok());
        return m_project.write(name, output->Finish().ValueOrDie()->ToString());
    }

    /// A column `t` of these times and then a NULL, beside an unmarked string `s`, as Impala writes them.
    void writeInt96(const Path& name, const std::vector<JulianTime>& times) {
        using namespace parquet;
        const auto root = schema::GroupNode::Make(
            "schema", Repetition::REQUIRED,
            {schema::PrimitiveNode::Make("t", Repetition::OPTIONAL, Type::INT96),
             schema::PrimitiveNode::Make("s", Repetition::REQUIRED, Type::BYTE_ARRAY)});
        std::vector<Int96> values(times.size());
        for (std::size_t i = 0; i < times.size(); ++i) {
            std::memcpy(values[i].value.data(), &times[i].nanosecond, sizeof(std::int64_t));
            values[i].value[2] = times[i].day;
        }
        std::vector<std::int16_t> levels(times.size(), 1);
        levels.push_back(0);
        const std::vector<ByteArray> texts(levels.size(), ByteArray(std::string_view("x")));
        const auto output = ::arrow::io::BufferOutputStream::Create().ValueOrDie();
        const auto writer =
            ParquetFileWriter::Open(output, std::static_pointer_cast<schema::GroupNode>(root));
        RowGroupWriter& rows = *writer->AppendRowGroup();
        static_cast<Int96Writer*>(rows.NextColumn())
            ->WriteBatch(levels.size(), levels.data(), nullptr, values.data());
        static_cast<ByteArrayWriter*>(rows.NextColumn())
            ->WriteBatch(texts.size(), nullptr, nullptr, texts.data());
        writer->Close();
        m_project.write(name, output->Finish().ValueOrDie()->ToString());
    }
};

TEST_F(HiveBinary, OrcKeepsEveryValue) {
    using arrow::TimeUnit;
    writeOrc(
        "000000_0",
        {{"n", arrow::int8(), "[-128, null]"},
         {"d", arrow::decimal128(38, 2), R"(["123456789012345678901234567890123456.78", null])"},
         {"day", arrow::date32(), "[2932896, null]"},
         {"t", arrow::timestamp(TimeUnit::NANO), "[1123456789, null]"},
         {"m", arrow::map(arrow::utf8(), arrow::list(arrow::int32())), R"([[["k", [1, null]]], null])"}});
    EXPECT_EQ(show("000000_0"),
              "n TINYINT, d DECIMAL(38,2), day DATE, t TIMESTAMP_NS, m MAP(VARCHAR, INTEGER[])\n"
              "-128|123456789012345678901234567890123456.78|9999-12-31|"
              "1970-01-01T00:00:01.123456789|{\"k\":[1,null]}\nNULL|NULL|NULL|NULL|NULL");
}

TEST_F(HiveBinary, OrcGivesEveryStripe) {
    std::string numbers = "[0";
    for (int i = 1; i < 30'000; ++i) {
        numbers += "," + std::to_string(i);
    }
    OrcOptions options;
    options.stripe_size = 1024;
    const Path file = writeOrc("a.orc", {{"n", arrow::float64(), numbers + "]"}}, options);
    const auto bytes =
        std::make_shared<arrow::io::BufferReader>(arrow::Buffer::FromString(must(readFile(file))));
    ASSERT_GT(arrow::adapters::orc::ORCFileReader::Open(bytes, arrow::default_memory_pool())
                  .ValueOrDie()
                  ->NumberOfStripes(),
              1);
    EXPECT_EQ(showQuery("SELECT count(DISTINCT n) AS d, count(*) AS c FROM (" +
                        must(open("a.orc")).files.select + ")"),
              "d BIGINT, c BIGINT\n30000|30000");
}

TEST_F(HiveBinary, OrcTakesNamesByPosition) {
    writeOrc("t/dt=1/0", {{"_col0", arrow::int32(), "[1]"}, {"_col1", arrow::list(arrow::int32()), "[[5]]"}});
    EXPECT_EQ(show("t"), "_col0 INTEGER, _col1 INTEGER[], dt BIGINT\n1|[5]|1");
    EXPECT_EQ(
        show("t", "columns: {id: int}"),
        "t/dt=1/0 has 2 columns without names, so `columns` must list them all in order, and it lists 1");
    writeOrc("t/dt=2/0", {{"added", arrow::utf8(), R"(["x"])"}, {"id", arrow::int64(), "[2]"}});
    EXPECT_EQ(show("t"),
              "t/dt=2/0 names its columns and t/dt=1/0 does not; list every column in `columns`, in order");
    EXPECT_EQ(show("t", "columns: {dt: int, id: bigint, l: array<bigint>, added: string}"),
              "id BIGINT, l BIGINT[], added VARCHAR, dt INTEGER\n1|[5]|NULL|1\n2|NULL|x|2");
}

TEST_F(HiveBinary, OrcWidensTypesAndNeverRounds) {
    writeOrc("t/dt=1/a.orc", {{"n", arrow::int8(), "[1]"}, {"l", arrow::list(arrow::float64()), "[[1.5]]"}});
    writeOrc("t/dt=2/a.orc", {{"n", arrow::int64(), "[5000000000]"}});
    EXPECT_EQ(show("t"), "n BIGINT, l DOUBLE[], dt BIGINT\n1|[1.5]|1\n5000000000|NULL|2");
    EXPECT_TRUE(show("t", "columns: {l: array<int>}").ends_with(R"(column "l": "[1.5]" does not fit int[])"));
}

TEST_F(HiveBinary, OrcConvertsOnlyThePartitionsThatAreRead) {
    writeOrc("t/dt=1/0", {{"t", arrow::timestamp(arrow::TimeUnit::SECOND), "[60]"}});
    writeOrc("t/dt=2/0", {{"t", arrow::timestamp(arrow::TimeUnit::SECOND), "[0]"}});
    const OpenSource source = must(open("t"));
    const std::string select = "FROM (" + source.files.select + ") WHERE dt = 2";
    must(source.pending->convertFor({&select, 1}));
    EXPECT_EQ(showQuery(select), "t TIMESTAMP_NS, dt BIGINT\n1970-01-01T00:00:00|2");
    EXPECT_TRUE(showQuery(source.files.select).contains("'t/dt=1/0' too small to be a Parquet file"));
}

TEST_F(HiveBinary, OrcKeepsFarYears) {
    const auto micros = arrow::timestamp(arrow::TimeUnit::MICRO);
    const std::string last = "253402300799999999";
    writeOrc("a.orc", {{"near", micros, "[1, 2, null]"},
                       {"t", micros, "[" + last + ", null, -62135596800000000]"},
                       {"s",
                        arrow::struct_({arrow::field("n", arrow::int32()),
                                        arrow::field("m", arrow::map(arrow::utf8(), arrow::list(micros)))}),
                        R"([null, [1, [["k", [null, 1500000, )" + last + "]]]], [2, null]]"}});
    EXPECT_EQ(show("a.orc"),
              "near TIMESTAMP_NS, t TIMESTAMP, s STRUCT(n INTEGER, m MAP(VARCHAR, TIMESTAMP[]))\n"
              "1970-01-01T00:00:00.000001|9999-12-31T23:59:59.999999|NULL\n"
              "1970-01-01T00:00:00.000002|NULL|"
              R"({"n":1,"m":{"k":[null,"1970-01-01T00:00:01.5","9999-12-31T23:59:59.999999"]}})"
              "\nNULL|0001-01-01T00:00:00|"
              R"({"n":2,"m":null})");

    writeOrc("t/dt=1/0", {{"t", micros, "[" + last + "]"}});
    writeOrc("t/dt=2/0", {{"t", micros, "[1]"}});
    const std::string both =
        "t TIMESTAMP, dt BIGINT\n9999-12-31T23:59:59.999999|1\n1970-01-01T00:00:00.000001|2";
    EXPECT_EQ(show("t"), both);
    EXPECT_EQ(show("t", "columns: {t: timestamp}"), both);
    writeOrc("t/dt=3/0", {{"t", arrow::timestamp(arrow::TimeUnit::NANO), "[1]"}});
    EXPECT_TRUE(show("t").contains("no one type holds their values")) << show("t");
}

TEST_F(HiveBinary, OrcKeepsTheFractionsOfFarTimesInEveryEncoding) {
    // Stretches of equal, evenly rising, unevenly falling, random and mostly small fractions.
    const std::string expected =
        R"(SELECT i, 253402214400000000 + i * 1000000 + [0, 500000, i * 10 + 1, 990001 - i * 20 - i % 2 * 10,
        hash(i) % 1000000, if(hash(i) % 40 = 0, 999999, hash(i) % 9 + 1), i // 4
        ][i // 1000 % 7 + 1]::BIGINT AS t FROM range(21000) r(i))";
    const std::string listed =
        showQuery("SELECT to_json(list(t ORDER BY i))::VARCHAR AS l FROM (" + expected + ")");
    using arrow::Compression;
    for (const auto codec : {Compression::UNCOMPRESSED, Compression::GZIP, Compression::SNAPPY,
                             Compression::LZ4, Compression::ZSTD}) {
        OrcOptions options;
        options.compression = codec;
        options.compression_strategy = arrow::adapters::orc::CompressionStrategy::kCompression;
        options.file_version = {0, codec == Compression::SNAPPY ? 11 : 12};
        options.stripe_size = codec == Compression::GZIP ? 1024 : options.stripe_size;
        const std::string name = fmt::format("{}.orc", static_cast<int>(codec));
        writeOrc(name, {{"t", arrow::timestamp(arrow::TimeUnit::MICRO), listed.substr(listed.find('['))}},
                 options);
        EXPECT_EQ(showQuery("SELECT count(*) AS n FROM (" + must(open(name)).files.select + ") a JOIN (" +
                            expected + ") b ON epoch_us(a.t) = b.t"),
                  "n BIGINT\n21000")
            << name;
    }
}

TEST_F(HiveBinary, EmptyFilesHoldNoRowsAndCutOnesFail) {
    m_project.write("t/000000_0", "");
    EXPECT_EQ(show("t", "format: orc, columns: {n: int}"), "n INTEGER");
    EXPECT_TRUE(
        show("t", "format: parquet").starts_with("t/000000_0 is empty, so its columns are not known"));
    const std::string bytes = must(readFile(writeOrc("t/000001_0", {{"n", arrow::int32(), "[1]"}})));
    EXPECT_EQ(show("t"), "n INTEGER\n1");
    m_project.write("t/000001_0", bytes.substr(0, bytes.size() - 20));
    EXPECT_TRUE(show("t").starts_with("t/000001_0: not a whole ORC file: "));
}

TEST_F(HiveBinary, Int96KeepsNanoseconds) {
    writeInt96("t/0", {{dayOf1970 - 1, 1'000}});
    EXPECT_EQ(show("t"), "t TIMESTAMP, s BLOB\n1969-12-31T00:00:00.000001|eA==\nNULL|eA==");
    writeInt96("t/1", {{dayOf1970, 123'456'789}});
    EXPECT_EQ(show("t", "columns: {s: string}"),
              "t TIMESTAMP_NS, s "
              "VARCHAR\n1969-12-31T00:00:00.000001|x\nNULL|x\n1970-01-01T00:00:00.123456789|x\nNULL|x");
}

TEST_F(HiveBinary, Int96KeepsFarYears) {
    // What Spark stores for a time so late that adding the Julian epoch overflows.
    constexpr std::int64_t microsecondsPerDay = 86'400'000'000;
    const auto overflowed = static_cast<std::int64_t>((106'000'000ULL + dayOf1970) * microsecondsPerDay);
    writeInt96("a.parquet", {{lastDayOf9999, 0},
                             {static_cast<std::int32_t>(overflowed / microsecondsPerDay),
                              overflowed % microsecondsPerDay * 1000}});
    EXPECT_EQ(showQuery("SELECT epoch_us(t) / 86400000000 AS day FROM (" +
                        must(open("a.parquet")).files.select + ")"),
              "day DOUBLE\n2932896\n106000000\nNULL");
    writeInt96("a.parquet", {{lastDayOf9999, 0}, {dayOf1970, 1}});
    EXPECT_EQ(show("a.parquet"),
              "a.parquet: column \"t\" has both nanoseconds and times outside the years 1678 "
              "to 2261, and no type holds both");
}

} // namespace
} // namespace penstock
