#include "core/model/text.h"
#include "core/net/http_server.h"
#include "tests/support/loopback_port.h"
#include "tests/support/real_mail_server.h"
#include "tests/support/results.h"
#include "tests/support/test_daemon.h"

#include <gmock/gmock.h>

#include <thread>
#include <unistd.h>

namespace penstock {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class Api : public testing::Test {
protected:
    Api() {
        m_project.settings("listen: 127.0.0.1:0");
        m_project.pipeline("p", "tasks: {a: {run: echo hello}}");
    }

    Arguments as(const std::string& role) {
        return {"-H",
                "Authorization: Bearer " + m_project.ok({"token", "add", role + "-token", "--role", role})};
    }

    TestProject m_project;
};

TEST_F(Api, HoldsEveryRouteToItsRole) {
    const TestDaemon daemon(m_project);
    const std::vector<Arguments> callers{{"-H", "Authorization:"}, as("viewer"), as("operator"), as("admin")};
    const std::map<std::string, std::size_t> ranks{{"none", 0}, {"viewer", 1}, {"operator", 2}, {"admin", 3}};
    const Json document = daemon.get("/openapi.json");
    for (const auto& [path, operations] : document.at("paths").as_object()) {
        for (const auto& [method, operation] : operations.as_object()) {
            const std::size_t least = ranks.at(at(operation, "/x-role"));
            EXPECT_TRUE(path == "/healthz" || least >= (method == "get" ? 1 : 2)) << path;
            for (std::size_t rank = 0; rank < callers.size(); ++rank) {
                Arguments arguments = callers[rank];
                arguments.insert(arguments.end(), {"-X", toUpper(method)});
                const std::string status =
                    daemon
                        .curl(std::string(path) + (path.ends_with("events") ? "?format=json" : ""), arguments)
                        .substr(0, 3);
                EXPECT_THAT(status, testing::MatchesRegex(rank >= least ? "200|400|404"
                                                          : rank == 0   ? "401"
                                                                        : "403"))
                    << method << " " << path;
            }
        }
    }
}

TEST_F(Api, StoresOnlyHashesAndAuditsByToken) {
    const TestDaemon daemon(m_project);
    const std::string token = m_project.ok({"token", "add", "night-shift", "--role", "operator"});
    EXPECT_EQ(runProgram({"grep", "-rlF", token, m_project.path()}).status, 1);
    EXPECT_EQ(runProgram({"grep", "-rlF", daemon.ownerToken(), m_project.path()}).out,
              (m_project.path() / ".penstock/token\n").native());

    const TempFolder elsewhere;
    const auto remotely = [&](const Arguments& arguments) {
        Arguments command{m_project.command({}).front(), "-C", elsewhere.path(), "--connect", daemon.url()};
        command.insert(command.end(), arguments.begin(), arguments.end());
        return runProgram(command, {.environment = {{"PENSTOCK_TOKEN", token}}});
    };
    EXPECT_EQ(remotely({"run", "p"}).status, 0);
    EXPECT_EQ(remotely({"logs", "p", "a"}).out, "hello\n");
    EXPECT_EQ(at(m_project.json({"audit"}), "/0/who"), "night-shift");
    m_project.ok({"token", "revoke", "night-shift"});
    EXPECT_THAT(remotely({"status"}).err, HasSubstr("the token is missing or unknown"));
    const LoopbackPort closed;
    EXPECT_EQ(m_project
                  .call({"--connect", "http://" + closed.address(), "status"},
                        {.environment = {{"PENSTOCK_TOKEN", token}}})
                  .status,
              3);
}

TEST_F(Api, PagesByKeyWhileRunsAreAdded) {
    const TestDaemon daemon(m_project);
    m_project.ok({"backfill", "p", "--from", "2024-01-01", "--to", "2024-01-05", "--wait"});
    std::string seen;
    for (std::string before; before != "null";) {
        const Json page = daemon.get("/runs?pipeline=p&limit=2&before=" + before);
        for (const Json& run : page.at("items").as_array()) {
            seen += at(run, "/run");
        }
        before = at(page, "/next");
        m_project.ok({"run", "p"});
    }
    EXPECT_EQ(seen, "54321");
    EXPECT_EQ(at(daemon.get("/runs?date=2024-01-03&state=succeeded&backfill=1"), "/items/0/run"), "3");
}

TEST_F(Api, ResumesItsEventStreamByIdOverARestart) {
    auto daemon = std::make_unique<TestDaemon>(m_project);
    const auto awaitEnd = [](const Process& stream, int run) {
        waitUntil("the stream has the run's end", [&] {
            return testing::Value(stream.outSoFar(),
                                  testing::ContainsRegex(
                                      fmt::format("\"run\":{},[^\n]*\"tally\":.\"succeeded[^\n]*\n\n", run)));
        });
        return stream.outSoFar();
    };
    const Process live(daemon->curlCommand("/api/v1/events"));
    waitUntil("the stream is open", [&] { return !live.outSoFar().empty(); });
    m_project.ok({"trigger", "p"});
    const std::string first = awaitEnd(live, 1);
    EXPECT_THAT(
        first,
        HasSubstr("event: task\ndata: {\"pipeline\":\"p\",\"run\":1,\"task\":\"a\",\"state\":\"running\""));

    daemon.reset();
    m_project.ok({"run", "p"});
    daemon = std::make_unique<TestDaemon>(m_project);
    const int last = std::stoi(first.substr(first.rfind("id: ") + 4));
    const std::string rest = awaitEnd(
        Process(daemon->curlCommand("/api/v1/events", {"-H", fmt::format("Last-Event-ID: {}", last)})), 2);
    EXPECT_THAT(rest, StartsWith(fmt::format("retry: 1000\nid: {}\n\nid: {}\n", last, last + 1)));
    EXPECT_THAT(daemon->curl("/api/v1/events?format=json&after=9999"), StartsWith("410"));
}

TEST_F(Api, NamesWhatIsWrongWithARequest) {
    const TestDaemon daemon(m_project);
    const std::string runs = "/api/v1/pipelines/p/runs";
    EXPECT_THAT(daemon.curl(runs, {"-d", "{"}), StartsWith(R"(400 {"error":"the body is not valid JSON)"));
    EXPECT_THAT(daemon.curl(runs, {"-d", R"({"dates": 1})"}), HasSubstr(R"(did you mean \"date\"?)"));
    EXPECT_THAT(daemon.curl(runs, {"--data-binary",
                                   "@" + m_project.write("big", std::string(2 << 20, ' ')).native()}),
                StartsWith("413"));
    EXPECT_THAT(daemon.curl(runs, {"-H", "X: " + std::string(20'000, 'x')}), StartsWith("431"));
    EXPECT_THAT(daemon.curl(runs), StartsWith("405"));
    EXPECT_THAT(daemon.curl("/api/v1/runs?pipline=p"), HasSubstr(R"(did you mean \"pipeline\"?)"));
    EXPECT_THAT(daemon.curl("/api/v1/runs?limit=5000"), StartsWith("400"));
    EXPECT_THAT(daemon.curl("/api/v1/runs/7"), StartsWith("404"));
    EXPECT_THAT(daemon.curl("/metrics"), HasSubstr("\npenstock_pipelines 1\n"));
    EXPECT_EQ(at(daemon.get("/runs"), "/items"), "[]");
}

TEST_F(Api, NeedsTlsBeyondLoopback) {
    m_project.settings("listen: 0.0.0.0:0");
    const Output refused = m_project.call({"daemon"});
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, HasSubstr("is beyond loopback"));
}

TEST_F(Api, ServesTlsAndTakesARenewedCertificate) {
    makeCertificate(m_project.path(), "DNS:penstock.example");
    m_project.settings("listen: 127.0.0.1:0\ntls: {certificate: cert.pem, key: key.pem}");
    const TestDaemon daemon(m_project);
    ASSERT_THAT(daemon.url(), StartsWith("https://"));
    m_project.ok({"run", "p"});
    Arguments remote{"status", "--connect", daemon.url(), "--token-file",
                     m_project.path() / ".penstock/token"};
    EXPECT_THAT(m_project.call(remote).err, HasSubstr("its certificate is not trusted"));
    remote.insert(remote.end(), {"--ca-file", m_project.path() / "cert.pem"});
    EXPECT_THAT(m_project.call(remote).err, HasSubstr("mismatch"));
    makeCertificate(m_project.path(), "IP:127.0.0.1");
    EXPECT_THAT(m_project.ok(remote), HasSubstr("succeeded"));
    EXPECT_EQ(daemon.curl("/healthz", {"--cacert", m_project.path() / "cert.pem"}), "200 ok\n");
}

TEST(HttpServer, HangsUpOnAClientThatStalls) {
    EventLoop loop;
    const auto server = must(HttpServer::listen(loop, {.address = "127.0.0.1:0", .patience = Duration(50)},
                                                [](const HttpRequest&) { return HttpResponse(); }));
    const std::jthread serving([&] { loop.run(); });
    // `cat` ends only when the server closes the connection.
    const Output client =
        runProgram({"bash", "-c", "exec 3<>/dev/tcp/127.0.0.1/$0 && printf 'GET / HT' >&3 && cat <&3",
                    splitAddress(server->url()).second});
    loop.stop();
    EXPECT_EQ(client.status, 0) << client;
}

} // namespace
} // namespace penstock
