#include "tests/cluster/hbase_test.h"
#include "tests/support/test_serving.h"

namespace penstock {
namespace {

using testing::StartsWith;

class HBaseServing : public HBaseTest {
protected:
    void upsert(std::string_view text) const {
        const std::string query =
            fmt::format("SELECT range AS id, '{0}' AS a, '{0}' AS b FROM range(3)", text);
        ASSERT_EQ(load(query, {"--mode", "upsert"}), "+3 -0 =0");
    }

    RealHBase& m_hbase = sharedHBase();
};

TEST_F(HBaseServing, PatchesCellsAndKeepsCorrectionsThroughLoads) {
    serveFrom(m_hbase.connection(), "writable: true, timeout: 20s");
    upsert("first");
    const TestServing serving(m_project);
    auto client = serving.client();
    EXPECT_EQ(client.send("PATCH", "t/rows/0", R"({"a": "mine"})"), R"(200 {"a":"mine","b":"first"})");
    EXPECT_EQ(client.send("PATCH", "t/rows/1", R"({"b": null})"), R"(200 {"a":"first"})");
    EXPECT_THAT(client.send("PATCH", "t/rows/7", R"({"a": "mine"})"), StartsWith("404 "));
    EXPECT_EQ(at(client.json("GET", "t/corrections"), "/keys"), R"(["0","1"])");
    EXPECT_EQ(at(client.json("GET", "t/corrections/0"), "/corrections/0/value"), "mine");

    upsert("second");
    EXPECT_EQ(toText(m_hbase.cells(m_table)),
              R"({"0":{"a":"mine","b":"second"},"1":{"a":"second"},"2":{"a":"second","b":"second"}})");

    EXPECT_EQ(client.send("DELETE", "t/corrections/0"), R"(200 {"released":1})");
    upsert("third");
    EXPECT_EQ(client.send("POST", "t/get", R"({"keys": [0, 1, 7]})"),
              R"(200 {"rows":[{"a":"third","b":"third"},{"a":"third"},null]})");
}

TEST_F(HBaseServing, GivesTheVersionsOfACellNewestFirst) {
    serveFrom(m_hbase.connection(), "writable: true, versions: 3, timeout: 20s");
    upsert("loaded");
    const TestServing serving(m_project);
    auto client = serving.client();
    const auto history = [&](const std::string& request) {
        std::vector<std::string> values;
        for (const Json& version : client.json("GET", "t/versions/" + request).at("versions").as_array()) {
            values.push_back(at(version, "/value"));
        }
        return join(values, " ");
    };
    for (int change = 1; change <= 3; ++change) {
        client.json("PATCH", "t/rows/0", toText(JsonObject{{"a", change}}));
    }
    EXPECT_EQ(history("0?column=a"), "3 2 1");
    EXPECT_EQ(history("0?column=a&limit=2"), "3 2");
    EXPECT_EQ(history("0?column=b"), "loaded");
    EXPECT_EQ(history("7?column=a"), "");
}

TEST_F(HBaseServing, ScansInPagesAcrossRegionsUnlessKeysAreSalted) {
    m_project.settings(fmt::format(R"(connections: {{s: {0}}}
served:
  t: {{store: s, key: id, table: {1}, timeout: 20s, split_keys: ['3']}}
  salted: {{store: s, key: id, timeout: 20s, key_format: salted}})",
                                   m_hbase.connection(), m_table));
    ASSERT_EQ(load(rows(40, "id")), "+40 -0 =0");
    const TestServing serving(m_project);
    auto client = serving.client();
    EXPECT_EQ(client.get("t/rows?from=29&to=32&limit=2"),
              R"(200 {"rows":[{"v":"29"},{"v":"3"}],"keys":["29","3"],"next":"30"})");
    EXPECT_EQ(client.get("t/rows?from=30&to=32&limit=2&columns=id"),
              R"(200 {"rows":[{"id":"30"},{"id":"31"}],"keys":["30","31"],"next":null})");
    EXPECT_EQ(client.get("t/count?from=2&to=4"), R"(200 {"count":22})");
    EXPECT_THAT(client.get("salted/rows"), testing::AllOf(StartsWith("400 "), HasSubstr("salted, so")));
}

} // namespace
} // namespace penstock
