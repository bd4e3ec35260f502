#include "core/model/text.h"
#include "tests/support/real_redis.h"
#include "tests/support/results.h"
#include "tests/support/test_project.h"

#include <gmock/gmock.h>

namespace penstock {
namespace {

using testing::HasSubstr;

/// Publishes `in.csv` as table `t`, in each store.
class Publish : public testing::TestWithParam<std::string> {
protected:
    Publish() {
        serve("id");
        m_project.pipeline("p", "tasks: {out: {transfer: {from: raw.t, to: t}}}");
    }

    void serve(std::string_view key, std::string_view file = "in.csv") {
        m_project.settings(fmt::format("connections: {{fast: {}}}\nsources: {{raw.t: {{path: {}}}}}\n"
                                       "served: {{t: {{store: {}, key: {}}}}}",
                                       m_redis.connection(), file, GetParam(), key));
    }

    Json publish(std::string_view csv, Arguments more = {}) {
        m_project.write("in.csv", csv);
        more.insert(more.begin(), {"run", "p"});
        return m_project.json(more).at("tasks").at("out");
    }

    std::string row(const std::string& key) {
        const Output output = m_project.call({"get", "t", key});
        return output.status == 1 ? "none" : std::string(trimmed(output.out)) + output.err;
    }

    RealRedis m_redis;
    TestProject m_project;
};

TEST_P(Publish, KeepsEveryValueExact) {
    const Json task = publish(
        "id,big,money,long,text,maybe\n"
        "a %s,9007199254740993,99999999999999.99,12345678901234567890,\"😀 上海 \"\"q\"\" '\n100%\",\n"
        "#2,-1,0.10,1,\\,\"\"\n");
    ASSERT_EQ(at(task, "/transfer"), R"({"read":2,"written":2,"deleted":0,"unchanged":0,"rejected":0})");
    const std::string first = R"({"big":"9007199254740993","money":"99999999999999.99",)"
                              R"("long":"12345678901234567890","text":"😀 上海 \"q\" '\n100%"})";
    EXPECT_EQ(row("a %s"), first);
    EXPECT_EQ(row("#2"), R"({"big":"-1","money":"0.10","long":"1","text":"\\","maybe":""})");
    EXPECT_EQ(m_redis.cli({"GET", "t.dim:a %s"}), GetParam() == "fast" ? first : "");
    EXPECT_EQ(m_project.ok({"get", "t", "a %s", "--columns", "maybe,ID,Big"}),
              R"({"maybe":null,"ID":"a %s","Big":"9007199254740993"})");
}

TEST_P(Publish, KeepsJsonNumbersExact) {
    serve("id", "in.jsonl");
    m_project.write("in.jsonl",
                    R"({"id":12345678901234567890,"money":99999999999999.99,"no":null,"e":"","n":[1.10]})");
    m_project.ok({"run", "p"});
    EXPECT_EQ(row("12345678901234567890"), R"({"money":"99999999999999.99","e":"","n":"[1.10]"})");
}

TEST_P(Publish, KeepsValuesThatFirstAppearLate) {
    std::string csv = "id,code,amount\n";
    for (int line = 2; line < 100'000; ++line) {
        csv += fmt::format("{},1,1\n", line);
    }
    EXPECT_EQ(at(publish(csv + "100000,007,12.5\n"), "/transfer/written"), "99999");
    EXPECT_EQ(row("100000"), R"({"code":"007","amount":"12.5"})");
}

TEST_P(Publish, RemovesKeysThatLeftTheSource) {
    publish("id,v,w\n1,a,x\n2,b,x\n3,c,x\n");
    m_redis.cli({"SET", "t.dim2:3", "another family's"});
    EXPECT_EQ(at(publish("id,v,w\n1,a,\n2,B,x\n"), "/transfer/deleted"), "1");
    EXPECT_EQ(row("1") + row("2") + row("3"), R"({"v":"a"}{"v":"B","w":"x"}none)");
    EXPECT_EQ(m_redis.cli({"GET", "t.dim2:3"}), "another family's");
}

TEST_P(Publish, RefusesAnEmptySourceOrMassDeleteUnlessAllowed) {
    publish("id,v\n1,a\n2,b\n3,c\n");
    EXPECT_THAT(at(publish("id,v\n"), "/message"), HasSubstr("raw.t is empty"));
    EXPECT_THAT(at(publish("id,v\n1,new\n"), "/message"), HasSubstr("would delete 2 of the 3 rows"));
    EXPECT_EQ(row("1") + row("3"), R"({"v":"a"}{"v":"c"})");
    EXPECT_EQ(at(publish("id,v\n1,new\n", {"--allow", "deletes"}), "/transfer/deleted"), "2");
    EXPECT_EQ(at(publish("id,v\n", {"--allow", "empty"}), "/transfer/deleted"), "1");
    EXPECT_EQ(row("1"), "none");
}

TEST_P(Publish, RefusesBadInputBeforeWriting) {
    publish("id,v\n1,old\n");
    const std::vector<std::pair<std::string, std::string>> cases{
        {"id,v\n1,new\n,x\n", "raw.t has 1 row with a NULL key (id), so nothing was written: NULL in row 2"},
        {"id,v\n1,new\n7,x\n7,y\n",
         R"(raw.t has 1 duplicate key (id), so nothing was written: "7" in 2 rows)"},
        {"id,v\n1,new\n2,x,y\n", "in.csv:3: this row has 3 fields, but the header has 2"},
        {"id,v\n1,01/02/2024\n", R"(in.csv:2: column "v": "01/02/2024" can be read two ways)"},
        {"idd,v\n1,new\n", R"(the key of t is not in raw.t: there is no column "id"; did you mean "idd"?)"}};
    for (const auto& [csv, message] : cases) {
        const Json task = publish(csv);
        EXPECT_EQ(at(task, "/state"), "failed");
        EXPECT_THAT(at(task, "/message"), HasSubstr(message));
        EXPECT_EQ(row("1"), R"({"v":"old"})");
    }
}

TEST_P(Publish, NeverLetsTwoCompositeKeysShareARow) {
    serve("[a, b]");
    EXPECT_THAT(at(publish("a,b,v\na_b,c,1\na,b_c,2\n"), "/message"),
                HasSubstr(R"(("a", "b_c") and ("a_b", "c"), joined as "a_b_c")"));
    EXPECT_EQ(row("a_b_c"), "none");

    m_project.pipeline("p", "tasks: {out: {transfer: {from: raw.t, to: t, mode: upsert}}}");
    EXPECT_EQ(at(publish("a,b,v\na_b,c,1\n"), "/state"), "succeeded");
    EXPECT_THAT(at(publish("a,b,v\na,b_c,2\n"), "/message"),
                HasSubstr("a different key from an earlier load"));
    EXPECT_EQ(row("a_b_c"), R"({"v":"1"})");
}

TEST_P(Publish, SkipsAnOlderSyncAndFailsAnOlderUpsert) {
    publish("id,v\n1,new\n", {"--date", "2024-01-02"});
    EXPECT_EQ(at(publish("id,v\n1,old\n", {"--date", "2024-01-01"}), "/state"), "skipped");
    m_project.pipeline("p", "tasks: {out: {transfer: {from: raw.t, to: t, mode: upsert}}}");
    const Json upsert = publish("id,v\n1,old\n", {"--date", "2024-01-01"});
    EXPECT_EQ(at(upsert, "/state"), "failed");
    EXPECT_THAT(at(upsert, "/message"), HasSubstr("--date 2024-01-01 --allow older"));
    EXPECT_EQ(row("1"), R"({"v":"new"})");
    publish("id,v\n2,old\n", {"--date", "2024-01-01", "--allow", "older"});
    EXPECT_EQ(row("1") + row("2"), R"({"v":"new"}{"v":"old"})");
}

INSTANTIATE_TEST_SUITE_P(Stores, Publish, testing::Values("embedded", "fast"),
                         [](const auto& store) { return store.param; });

class PublishToRedis : public testing::Test {
protected:
    void serveFrom(const std::string& connection) {
        m_project.settings("connections: {fast: " + connection + "}\nserved: {t: {store: fast, key: id}}");
        m_project.pipeline("p", "tasks: {out: {transfer: {to: t, from: {query: \"SELECT range AS id, "
                                "repeat('x', 500) AS v FROM range(20000)\"}}}}");
    }

    TestProject m_project;
};

TEST_F(PublishToRedis, SaysWhenRedisIsDown) {
    RealRedis redis;
    serveFrom(redis.connection());
    redis.stop();
    const std::string message = "cannot reach Redis at " + redis.port().address() + ": Connection refused";
    const Output run = m_project.call({"run", "p"});
    EXPECT_EQ(run.status, 1);
    EXPECT_THAT(run.err, HasSubstr(message));
    const Output get = m_project.call({"get", "t", "1"});
    EXPECT_EQ(get.status, 3);
    EXPECT_EQ(get.err, message + "\n");
}

TEST_F(PublishToRedis, FailsWhenRedisIsFull) {
    const RealRedis redis({"--maxmemory", "4mb"});
    serveFrom(redis.connection());
    EXPECT_THAT(at(m_project.json({"run", "p"}), "/tasks/out/message"), HasSubstr("OOM"));
    const Json older = m_project.json({"run", "p", "--date", "2024-01-01"});
    EXPECT_EQ(at(older, "/state"), "failed");
    EXPECT_THAT(at(older, "/tasks/out/message"), HasSubstr("began and did not finish"));
}

TEST_F(PublishToRedis, LogsInAndKeepsThePasswordToItself) {
    const RealRedis redis({"--requirepass", "hunter 2%s"});
    serveFrom(fmt::format("{{type: redis, servers: ['{}'], password: {{env: PW}}, database: 3}}",
                          redis.port().address()));
    EXPECT_THAT(at(m_project.json({"run", "p"}, {.environment = {{"PW", "wrong"}}}), "/tasks/out/message"),
                HasSubstr("WRONGPASS"));
    m_project.ok({"run", "p"}, {.environment = {{"PW", "hunter 2%s"}}});
    EXPECT_EQ(redis.cli({"-a", "hunter 2%s", "-n", "3", "DBSIZE"}), "20000");
    EXPECT_EQ(runProgram({"grep", "-rF", "hunter", m_project.path()}).status, 1);
}

} // namespace
} // namespace penstock
