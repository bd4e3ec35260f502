#include "core/model/hive_type.h"
#include "core/model/text.h"
#include "tests/plugins/sources/source_fixture.h"

#include <zlib.h>

#include <bzlib.h>
#include <lz4.h>
#include <random>
#include <snappy-c.h>
#include <zstd.h>

namespace penstock {
namespace {

class HiveText : public SourceFixture {
protected:
    /// In `text`, `|`, `;` and `=` stand for Hive's first three delimiters.
    std::string hive(std::string_view text, const std::string& columns, const std::string& more = {}) {
        return raw(replaceAll(replaceAll(replaceAll(text, "|", "\1"), ";", "\2"), "=", "\3"), columns, more);
    }

    std::string raw(std::string_view bytes, const std::string& columns, const std::string& more = {},
                    const std::string& name = "000000_0") {
        m_project.write(name, bytes);
        return show(name, "format: hive-text, columns: {" + columns + "}, " + more);
    }
};

std::string packed(std::string_view extension, std::string text) {
    std::string bytes(text.size() * 2 + 1024, '\0');
    std::size_t size = bytes.size();
    if (extension == "deflate") {
        compress(reinterpret_cast<Bytef*>(bytes.data()), &size, reinterpret_cast<Bytef*>(text.data()),
                 text.size());
    } else if (extension == "bz2") {
        unsigned length = size;
        BZ2_bzBuffToBuffCompress(bytes.data(), &length, text.data(), text.size(), 1, 0, 0);
        size = length;
    } else if (extension == "zst") {
        size = ZSTD_compress(bytes.data(), size, text.data(), text.size(), 1);
    } else if (extension == "snappy") {
        snappy_compress(text.data(), text.size(), bytes.data(), &size);
    } else {
        size = LZ4_compress_default(text.data(), bytes.data(), text.size(), size);
    }
    return bytes.substr(0, size);
}

std::string bigEndian(std::uint32_t number) {
    const auto bytes = std::bit_cast<std::array<char, 4>>(std::byteswap(number));
    return {bytes.begin(), bytes.end()};
}

// One stream, or one of Hadoop's blocks in two chunks.
std::string asHadoopWrites(std::string_view extension, const std::string& text) {
    if (extension != "snappy" && extension != "lz4") {
        return packed(extension, text);
    }
    std::string block = bigEndian(text.size());
    for (const std::string& half : {text.substr(0, text.size() / 2), text.substr(text.size() / 2)}) {
        const std::string chunk = packed(extension, half);
        block += bigEndian(chunk.size()) + chunk;
    }
    return block;
}

TEST_F(HiveText, TellsNullFromEmptyAndKnowsNoQuotes) {
    EXPECT_EQ(
        hive("1|\"a,b\"|1.50\n\\N|\\N|\\N\n||\n007| a\\b |2", "a: int, b: string, c: 'decimal(4,2)'"),
        "a INTEGER, b VARCHAR, c DECIMAL(4,2)\n1|\"a,b\"|1.50\nNULL|NULL|NULL\nNULL||NULL\n7| a\\b |2.00");
    EXPECT_EQ(hive("|-\n", "a: string, b: int", "nulls: ['', '-']"), "a VARCHAR, b INTEGER\nNULL|NULL");
}

TEST_F(HiveText, FillsShortRowsAndRefusesLongOnes) {
    EXPECT_EQ(hive("a|1\r\nb\r\n\nc|3\r", "s: string, n: int"),
              "s VARCHAR, n INTEGER\na|1\nb|NULL\n|NULL\nc|3");
    EXPECT_EQ(hive("a|1\nb|2|x\n", "s: string, n: int"),
              "000000_0:2: this row has 3 fields, but `columns` lists 2; list them all, or set `escape` if "
              "values hold the delimiter");
}

TEST_F(HiveText, FailsWhereHiveWouldGiveNull) {
    EXPECT_EQ(hive("n\n1\n1.5\n", "n: int", "skip: 1"), R"(000000_0:3: column "n": "1.5" does not fit int)");
    EXPECT_TRUE(hive("a\n\xFF\n", "s: string").starts_with("000000_0:2: this line is not UTF-8 text"));
    EXPECT_EQ(hive("1\n", ""), "hive-text has no header, so `columns` must list every column in order");
}

TEST_F(HiveText, Unescapes) {
    const std::string settings = R"(delimiter: ',', escape: '\')";
    EXPECT_EQ(raw("a\\,b,\\\\N\n1\\n2\\r,\\N\n\\\\,end\\\n", "a: string, b: string", settings),
              "a VARCHAR, b VARCHAR\na,b|\\N\n1\n2\r|NULL\n\\|end\\");
    EXPECT_EQ(raw("", "a: string", "delimiter: ',', escape: ','"),
              "`delimiter`, `item_delimiter`, `key_delimiter` and `escape` must all differ");
}

TEST_F(HiveText, ReadsBackRandomEscapedText) {
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
    constexpr std::string_view alphabet = "aNnr\\\1\n\r\" ";
    std::string file;
    std::string expected = "a VARCHAR, b VARCHAR";
    for (int field = 0; field < 60'000; ++field) {
        expected += field % 2 == 0 ? '\n' : '|';
        for (auto length = random() % 8; length > 0; --length) {
            const char c = alphabet[random() % alphabet.size()];
            expected += c;
            file += c == '\n'   ? "\\n"
                    : c == '\r' ? "\\r"
                                : std::string(c == '\\' || c == '\1' ? "\\" : "") + c;
        }
        file += field % 2 == 0 ? "\1" : "\r\n";
    }
    EXPECT_TRUE(raw(file, "a: string, b: string", R"(escape: '\')") == expected);
}

TEST_F(HiveText, ReadsNestedAndBinaryValues) {
    EXPECT_EQ(hive("1;\\N;3|a=99999999999999.99;b|7;x\"y|AFz/\n||8|\n\\N|\\N|\\N|\\N\n",
                   "l: 'array<int>', m: 'map<string,decimal(16,2)>', s: 'struct<n:int,t:string>', b: binary"),
              "l INTEGER[], m MAP(VARCHAR, DECIMAL(16,2)), s STRUCT(n INTEGER, t VARCHAR), b BLOB\n"
              R"([1,null,3]|{"a":99999999999999.99,"b":null}|{"n":7,"t":"x\"y"}|AFz/)"
              "\n[]|{}|{\"n\":8,\"t\":null}|\nNULL|NULL|NULL|NULL");
    EXPECT_EQ(hive("1=a\4b;2=\n", "m: 'map<int,array<string>>'"),
              "m MAP(INTEGER, VARCHAR[])\n{\"1\":[\"a\",\"b\"],\"2\":[]}");
    EXPECT_EQ(raw("k:a\\,b,l:null\n", "m: 'map<string,string>'",
                  R"(item_delimiter: ',', key_delimiter: ':', escape: '\')"),
              "m MAP(VARCHAR, VARCHAR)\n{\"k\":\"a,b\",\"l\":\"null\"}");
}

TEST_F(HiveText, DropsNoPartOfANestedValue) {
    const std::string place = "000000_0:1: column \"v\": ";
    EXPECT_EQ(hive("1;2.5", "v: 'array<int>'"), place + "\"2.5\" does not fit int");
    EXPECT_EQ(hive("1=a;01=b", "v: 'map<int,string>'"), place + "a map has the key \"01\" twice");
    EXPECT_EQ(hive("\\N=a", "v: 'map<string,string>'"), place + "a map has a NULL key");
    EXPECT_EQ(hive("1;2", "v: 'struct<a:int>'"), place + "a struct has 2 fields, but its type lists 1");
    EXPECT_EQ(hive("a b", "v: binary"),
              place + "\"a b\" is not base64, in which Hive writes binary; declare it a string");
}

TEST_F(HiveText, UnpacksHadoopsCodecsAndNoticesDamage) {
    const std::string rows = repeated("12345\n", 50'000);
    for (const std::string extension : {"deflate", "bz2", "zst", "snappy", "lz4"}) {
        const std::string name = "000000_0." + extension;
        const std::string bytes = asHadoopWrites(extension, rows) + asHadoopWrites(extension, "6\n7\n");
        EXPECT_TRUE(raw(bytes, "n: int", "", name) == "n INTEGER\n" + rows + "6\n7") << name;
        EXPECT_TRUE(
            raw(bytes.substr(0, bytes.size() - 1), "n: int", "", name).starts_with(name + " is cut short"))
            << name;
        EXPECT_TRUE(raw(bytes + "8\n9\n10\n11\n", "n: int", "", name).starts_with(name + " is not sound"))
            << name;
    }
    EXPECT_EQ(raw("x", "n: int", "", "a.lzo"),
              "a.lzo is compressed with LZO, which cannot be read; unpack it first");
}

TEST_F(HiveText, ReadsATableFolder) {
    m_project.write("t/dt=2024-01-01/city=a%3Ab c+/000000_0", "1\n");
    m_project.write("t/dt=2024-01-01/city=a%3Ab c+/000001_0", "");
    m_project.write("t/dt=2024-01-02/city=__HIVE_DEFAULT_PARTITION__/HIVE_UNION_SUBDIR_1/000000_0.gz",
                    gzipped("2\n"));
    m_project.write("t/dt=2024-01-02/.hive-staging_1/000000_0", "3\n");
    const std::string settings = "format: hive-text, columns: {dt: string, n: tinyint}";
    EXPECT_EQ(show("t", settings),
              "n TINYINT, dt VARCHAR, city VARCHAR\n1|2024-01-01|a:b c+\n2|2024-01-02|NULL");
}

TEST_F(HiveText, RefusesATransactionalTable) {
    for (const std::string folder :
         {"base_0000005", "delta_0000001_0000001_0000", "delete_delta_2_2", "base_7_v12"}) {
        m_project.write(folder + "/bucket_00000", "1\n");
        const Error error = errorOf(open(folder, "format: hive-text, columns: {n: int}"));
        EXPECT_EQ(error.kind, Error::Kind::Refused);
        EXPECT_TRUE(error.redacted.contains("is in " + folder + ", a folder of a transactional Hive table"));
    }
    m_project.write("base_2024/a.csv", "n\n1\n");
    EXPECT_EQ(show("base_2024"), "n BIGINT\n1");
}

TEST(HiveTypes, AreParsedOrRefused) {
    EXPECT_EQ(must(HiveType::parse("MAP<string, array<struct<a:decimal(5, 2), B : binary>>>")).sqlName(),
              R"(map(string, struct("a" decimal(5,2), "B" blob)[]))");
    for (const char* text :
         {"array<>", "array<int", "array<int,int>", "map<int>", "map<array<int>,int>", "list<int>",
          "struct<int>", "struct<a:int,A:int>", "struct<a b:int>", "array<json>", "array<int>>"}) {
        EXPECT_FALSE(HiveType::parse(text)) << text;
    }
}

} // namespace
} // namespace penstock
