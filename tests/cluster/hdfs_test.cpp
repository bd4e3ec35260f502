#include "core/model/text.h"
#include "tests/cluster/breaking_proxy.h"
#include "tests/cluster/hadoop_servers.h"
#include "tests/support/real_mail_server.h"
#include "tests/support/results.h"
#include "tests/support/test_daemon.h"

#include <gmock/gmock.h>

namespace penstock {
namespace {

using testing::HasSubstr;

/// A project whose connection `lake` is the shared HDFS, with a folder of the test's own there.
class Hdfs : public testing::Test {
protected:
    /// Makes `path` the source `t`.
    void source(const std::string& path, const std::string& more = "") const {
        m_project.settings(
            fmt::format("listen: 127.0.0.1:0\nconnections: {{lake: {}}}\nsources: {{t: {{path: {}, {}}}}}",
                        m_connection, toText(Json(path)), more));
    }
    void put(const std::string& name, std::string_view bytes) const {
        m_hdfs.put(m_folder + "/" + name, m_project.write("upload", bytes));
    }
    void putParquet(const std::string& name, const std::string& query) const {
        m_project.ok({"query", fmt::format("COPY ({}) TO 'upload' (FORMAT parquet)", query)});
        m_hdfs.put(m_folder + "/" + name, m_project.path() / "upload");
    }
    /// The files that have been opened since the last call, each as often as it was.
    std::string opened() {
        std::vector<std::string> names;
        for (const std::string& path : m_hdfs.opened()) {
            if (path.starts_with(m_folder)) {
                names.push_back(path.substr(m_folder.size() + 1));
            }
        }
        return join(std::span(names).subspan(std::exchange(m_opened, names.size())), " ");
    }
    std::string errorOfReading() const { return m_project.call({"query", "FROM t"}).err; }

    RealHdfs& m_hdfs = sharedHdfs();
    TestProject m_project;
    std::string m_connection = m_hdfs.connection();
    std::string m_folder = "/" + uniqueName();
    std::string m_url = "webhdfs://lake" + m_folder;
    std::size_t m_opened = 0;
};

TEST_F(Hdfs, FetchesOnlyThePartitionsThatAQueryNeedsAndEachOnce) {
    for (int day = 1; day <= 5; ++day) {
        put(fmt::format("dt=2024-01-0{}/000000_0", day), fmt::format("{}\1a\n{}0\1\\N\n", day, day));
    }
    put("dt=2024-01-02/_SUCCESS", "");
    put(".hive-staging/000000_0", "junk");
    source(m_url, "format: hive-text, columns: {id: int, name: string, dt: date}");
    EXPECT_EQ(m_project.rows("FROM t WHERE dt = '2024-01-04'"), "4,a,2024-01-04\n40,,2024-01-04");
    EXPECT_EQ(opened(), "dt=2024-01-04/000000_0");
    EXPECT_EQ(m_project.rows("SELECT sum(id) FROM t WHERE dt > '2024-01-03'"), "99");
    EXPECT_EQ(opened(), "dt=2024-01-05/000000_0");
    put("dt=2024-01-05/000000_0", "6\1b\n70\1\\N\n");
    EXPECT_EQ(m_project.rows("SELECT sum(id) FROM t"), "186");
}

TEST_F(Hdfs, FetchesOnlyTheFootersOfOtherPartitionsInParquet) {
    putParquet("n=1/a.parquet", "SELECT range AS id, md5(range::VARCHAR) AS text FROM range(9000)");
    // Its footer is longer than what is fetched at first.
    putParquet("n=2/b.parquet", fmt::format("SELECT 5::BIGINT AS id, 1 AS {}", std::string(20'000, 'c')));
    source(m_url);
    EXPECT_EQ(m_project.rows("SELECT count(*), max(id) FROM t WHERE n = 1"), "9000,8999");
    EXPECT_EQ(opened(), "n=1/a.parquet n=2/b.parquet n=2/b.parquet n=1/a.parquet");
    EXPECT_EQ(m_project.rows("SELECT id, text FROM t WHERE n = 2"), "5,");
    EXPECT_EQ(opened(), "n=2/b.parquet");
}

TEST_F(Hdfs, ReadsTheTablesThatSparkWrites) {
    m_hdfs.call("PUT", m_folder + "?op=MKDIRS&permission=777");
    const TestProject writer;
    writer.settings("connections: {db: " + sharedSpark().connection() + "}");
    for (const std::string format : {"orc", "parquet"}) {
        writer.ok(
            {"query", "--connection", "db",
             fmt::format(
                 "CREATE TABLE on_hdfs_{0} USING {0} PARTITIONED BY (city) LOCATION '{1}{2}/{0}' AS SELECT "
                 "id, md5(string(id)) AS text, TIMESTAMP '9999-12-31 00:00:00.5' AS seen, "
                 "elt(int(id % 3) + 1, 'a b+c', '5%/上海', NULL) AS city FROM range(0, 9000, 1, 1)",
                 format, m_hdfs.url(), m_folder)});
        source(m_url + "/" + format);
        EXPECT_EQ(m_project.rows("SELECT count(*), min(id), max(seen) FROM t WHERE city = '5%/上海'"),
                  "3000,1,9999-12-31T00:00:00.5");
        EXPECT_EQ(split(opened(), '=').size(), 1 + 3 + 1) << "three footers and one file";
        EXPECT_EQ(m_project.rows("SELECT city, count(*) FROM t GROUP BY 1 ORDER BY 1"),
                  "5%/上海,3000\na b+c,3000\n,3000");
        opened();
    }
}

TEST_F(Hdfs, MatchesPatternsAndOddNames) {
    const std::vector<std::string> encoded{"a%20b", "c%2Bd", "e%25f", "g%26h%3Fi%23", "j%3Bk", "%E4%B8%8A"};
    for (const std::string& name : encoded) {
        put(fmt::format("in/day=1/{}.csv", name), "v\n1\n");
    }
    put("in/day=1/late.csv._COPYING_", "v\n100\n");
    put("in/deep/er/day=2/z.tsv", "v\n10\n");
    source("webhdfs://" + m_hdfs.active() + m_folder + "/in/day=*");
    EXPECT_EQ(m_project.rows("SELECT day, sum(v) FROM t GROUP BY 1"), "1,6");
    source(m_url + "/**/*.?sv");
    EXPECT_EQ(m_project.rows("SELECT day, sum(v) FROM t GROUP BY 1 ORDER BY 1"), "1,6\n2,10");
    source(m_url + "/**/*.?sv", "pick: newest");
    EXPECT_EQ(m_project.rows("SELECT v, _file FROM t"), "10," + m_url + "/in/deep/er/day=2/z.tsv");
}

TEST_F(Hdfs, NamesWhatIsWrong) {
    put("bad/a.csv", "a,b\n1,2\n1,2,3\n");
    put("secret/a.csv", "a\n1\n");
    put("delta/_delta_log/0.json", "{}");
    put("acid/delta_1_1/bucket_0", "1");
    m_hdfs.call("PUT", m_folder + "/secret?op=SETPERMISSION&permission=700");
    for (const auto& [path, error] :
         std::map<std::string, std::string>{{m_url + "/absent", "no file matches"},
                                            {m_url + "/bad", m_url + "/bad/a.csv"},
                                            {m_url + "/secret", "Permission denied"},
                                            {m_url + "/delta", "Delta Lake"},
                                            {m_url + "/acid", "transactional"},
                                            {"hdfs://lake/a", "by its web port"}}) {
        source(path);
        EXPECT_THAT(errorOfReading(), HasSubstr(error));
    }
    const LoopbackPort closed;
    m_connection = fmt::format("{{type: hdfs, namenodes: ['{}', '{}'], patience: 300ms}}", closed.address(),
                               m_hdfs.standby());
    source(m_url);
    EXPECT_THAT(errorOfReading(), testing::AllOf(HasSubstr("trying again"), HasSubstr(closed.address()),
                                                 HasSubstr("StandbyException")));
}

TEST_F(Hdfs, GoesOnWhereAnAnswerBrokeOff) {
    std::string rows = "id\n";
    for (int id = 1; id <= 50'000; ++id) {
        rows += fmt::format("{}\n", id);
    }
    put("a.csv", rows);
    const BreakingProxy proxy(m_hdfs.active(), 100'000);
    source("webhdfs://" + proxy.address() + m_folder + "/a.csv");
    EXPECT_EQ(m_project.rows("SELECT count(*), sum(id) FROM t"), "50000,1250025000");
    EXPECT_EQ(opened(), "a.csv a.csv a.csv");
}

TEST_F(Hdfs, IsWaitedForOutsideTheDaemon) {
    source(m_url);
    m_project.pipeline(
        "p",
        fmt::format(
            R"(tasks: {{landed: {{wait: {{file: "{}/dt={{{{ date }}}}/_SUCCESS", every: 100ms}}, timeout: 5m}}}})",
            m_url));
    TestDaemon daemon(m_project);
    m_project.ok({"trigger", "p", "--date", "2024-01-02"});
    put("dt=2024-01-01/_SUCCESS", "");
    waitUntil("it has looked",
              [&] { return m_project.call({"logs", "p", "landed"}).out.contains("no such file"); });
    EXPECT_EQ(at(daemon.get("/runs/1"), "/tasks/landed/state"), "waiting");
    put("dt=2024-01-02/_SUCCESS", "");
    EXPECT_EQ(at(daemon.awaitRun(1), "/state"), "succeeded");
    EXPECT_FALSE(must(readFile(fmt::format("/proc/{}/maps", daemon.process().id()))).contains("libcurl"));
}

TEST_F(Hdfs, CostsOtherQueriesNoLibrary) {
    put("a.csv", "v\n1\n");
    source(m_url);
    const auto loadsCurl = [&](const std::string& query) {
        return m_project.call({"query", query}, {{{"LD_DEBUG", "files"}}}).err.contains("libcurl");
    };
    EXPECT_FALSE(loadsCurl("SELECT 1"));
    EXPECT_TRUE(loadsCurl("FROM t"));
}

TEST_F(Hdfs, GoesThroughNoProxyOfTheEnvironment) {
    put("a.csv", "v\n1\n");
    source(m_url);
    const LoopbackPort closed;
    const std::string proxy = "http://" + closed.address();
    const ProcessOptions options{
        .environment = {{"http_proxy", proxy}, {"all_proxy", proxy}, {"no_proxy", ""}, {"NO_PROXY", ""}}};
    EXPECT_EQ(m_project.ok({"query", "SELECT v FROM t", "--format", "csv"}, options), "v\n1");
}

TEST(SecureHdfs, TrustsNoAuthorityOfTheSystemBesideItsCaFile) {
    // libcurl has the system's folder built in, so the program gets a private view of it.
    const auto unshared = [](const Arguments& command, const ProcessOptions& options) {
        Arguments whole{"unshare", "--map-root-user", "--mount"};
        whole.append_range(command);
        return runProgram(whole, options);
    };
    const Output tried = unshared({"true"}, {});
    ASSERT_EQ(tried.status, 0) << "this test needs private mounts: " << tried.err;
    const RealHdfs& hdfs = sharedSecureHdfs();
    const TestProject project;
    hdfs.put("/trusted/a.csv", project.write("a.csv", "v\n42\n"));
    project.write("system/ca-certificates.crt", must(readFile(hdfs.certificate())));
    ASSERT_EQ(runProgram({"openssl", "rehash", project.path() / "system"}).status, 0);
    makeCertificate(project.path(), "DNS:localhost");
    const auto read = [&](const std::string& trust) {
        project.settings(fmt::format("connections: {{lake: {{type: hdfs, namenodes: ['{}'], {}}}}}\n"
                                     "sources: {{t: {{path: 'swebhdfs://lake/trusted'}}}}",
                                     hdfs.active(), trust));
        Arguments command{"sh", "-c", R"(mount --bind "$0" /etc/ssl/certs && exec "$@")",
                          project.path() / "system"};
        command.append_range(project.command({"query", "FROM t", "--format", "csv"}));
        const Output output = unshared(command, sharedKdc().clientWithTicket());
        return output.out + output.err;
    };
    EXPECT_THAT(read("ca_file: cert.pem"), HasSubstr("certificate problem"));
    EXPECT_EQ(read("tls: true"), "v\n42\n");
}

TEST(SecureHdfs, TakesKerberosOverTls) {
    const RealHdfs& hdfs = sharedSecureHdfs();
    const TestProject project;
    hdfs.put("/in/a.csv", project.write("a.csv", "v\n42\n"));
    const auto read = [&](const std::string& settings, const ProcessOptions& options) {
        discard(project.path() / ".penstock");
        project.settings(fmt::format("connections: {{lake: {{type: hdfs, namenodes: ['{0}'], {1}}}}}\n"
                                     "sources: {{t: {{path: 'swebhdfs://{0}/in'}}}}",
                                     hdfs.active(), settings));
        const Output output = project.call({"query", "FROM t", "--format", "csv"}, options);
        return output.out + output.err;
    };
    const RealKdc& kdc = sharedKdc();
    const std::string trust = "ca_file: " + hdfs.certificate().native();
    EXPECT_EQ(
        read(trust + ", kerberos: {principal: etl, keytab: " + kdc.keytab().native() + "}", kdc.client()),
        "v\n42\n");
    EXPECT_EQ(read(trust, kdc.clientWithTicket()), "v\n42\n");
    EXPECT_THAT(read(trust, kdc.client()), HasSubstr("run kinit"));
    EXPECT_THAT(read("", kdc.clientWithTicket()), HasSubstr("certificate"));
}

} // namespace
} // namespace penstock
