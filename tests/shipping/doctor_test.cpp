#include "core/model/text.h"
#include "tests/support/real_mail_server.h"
#include "tests/support/real_redis.h"
#include "tests/support/receiver.h"
#include "tests/support/results.h"
#include "tests/support/test_project.h"

#include <gmock/gmock.h>

#include <csignal>

namespace penstock {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
namespace fs = std::filesystem;

class Doctor : public testing::Test {
protected:
    /// A line for each finding, as `fail connection fast: MESSAGE`.
    std::string findings(int status) const {
        const Output output = m_project.call({"doctor", "--json"});
        EXPECT_EQ(output.status, status) << output;
        const Json report = must(parseJson(output.out));
        EXPECT_EQ(report.at("ok"), status == 0);
        std::string lines;
        for (const Json& one : report.at("checks").as_array()) {
            lines += fmt::format("{} {} {}: {}\n", at(one, "/result"), at(one, "/check"), at(one, "/subject"),
                                 at(one, "/message"));
        }
        return lines;
    }

    void secret(const Path& name, std::string_view value) const {
        fs::permissions(m_project.write(name, value), fs::perms::owner_read | fs::perms::owner_write);
    }

    TestProject m_project;
};

TEST_F(Doctor, ReachesEverythingAndSendsAndLeavesNothing) {
    makeCertificate(m_project.path(), "IP:127.0.0.1");
    secret("password", "mail-password");
    const RealRedis redis;
    const RealMailServer mail("starttls", m_project.path());
    const Receiver receiver;
    m_project.settings(fmt::format(R"(
connections: {{fast: {0}}}
channels:
  hook: {{type: slack, url: '{1}'}}
  mail: {{type: email, smtp: 'smtp://{2}', ca_file: cert.pem, user: etl, password: {{file: password}},
         from: p@example.com, to: a@example.com}}
alerts: {{heartbeat: {{url: '{1}'}}}}
probes: {{disk: {{disk: ., min_free: 1MiB}}}})",
                                   redis.connection(), receiver.url(), mail.address()));
    const auto before = must(listFolder(m_project.path()));
    EXPECT_THAT(findings(0), AllOf(HasSubstr("ok connection fast:"), HasSubstr("ok connection warehouse:"),
                                   HasSubstr("ok channel hook:"), HasSubstr("ok channel mail:"),
                                   HasSubstr("ok channel heartbeat:"), HasSubstr("ok disk .:"),
                                   HasSubstr("ok secret password:"), Not(HasSubstr("warn "))));
    EXPECT_THAT(receiver.requests(), testing::IsEmpty());
    EXPECT_TRUE(mail.mails().empty());
    EXPECT_EQ(redis.cli({"DBSIZE"}), "0");
    EXPECT_EQ(must(listFolder(m_project.path())), before);

    secret("password", "wrong-password");
    EXPECT_THAT(findings(3),
                AllOf(HasSubstr("fail channel mail: Login denied"), Not(HasSubstr("wrong-password"))));
}

TEST_F(Doctor, NamesEachThingThatDoesNotAnswer) {
    const LoopbackPort closed;
    const RealRedis frozen;
    frozen.process().signal(SIGSTOP);
    m_project.settings(fmt::format(R"(
connections: {{gone: {{type: memcached, servers: ['{0}']}}, frozen: {1}}}
channels: {{hook: {{type: webhook, url: 'http://{0}/robot-token-1'}}}}
probes: {{frozen: {{connection: frozen, timeout: 1s}}}})",
                                   closed.address(), frozen.connection()));
    EXPECT_THAT(findings(3), AllOf(HasSubstr("fail connection gone:"), HasSubstr("fail connection frozen:"),
                                   HasSubstr("fail channel hook:"), HasSubstr("ok connection embedded:"),
                                   Not(HasSubstr("robot-token-1"))));
}

TEST_F(Doctor, FailsOnTooLittleSpace) {
    m_project.settings("probes: {disk: {disk: ., min_free: 100%}}");
    EXPECT_THAT(findings(1), testing::ContainsRegex("fail disk .: .* below the min_free of 100%"));
}

TEST_F(Doctor, PutsMistakesBeforeTheFailuresThatTheyCause) {
    const LoopbackPort closed;
    m_project.settings(fmt::format(
        "connections: {{fast: {{type: redis, servers: ['{}'], password: {{env: DOCTOR_UNSET}}}}}}",
        closed.address()));
    EXPECT_THAT(findings(2),
                AllOf(HasSubstr("fail secret DOCTOR_UNSET:"), HasSubstr("fail connection fast:")));
    m_project.settings("slot: 1");
    EXPECT_THAT(findings(2), HasSubstr(R"(penstock.yaml:1: unknown key "slot")"));
}

TEST_F(Doctor, WarnsOfLoosePermissionsAndOldSchemas) {
    m_project.pipeline("p", "tasks: {a: {run: x, env: {KEY: {file: key}}}}");
    m_project.write("key", "k");
    m_project.write(".penstock/token", "t");
    m_project.write(".schemas/project.json", "{}");
    for (const char* name : {"key", "pipelines/p.yaml", ".penstock"}) {
        fs::permissions(m_project.path() / name, fs::perms::all);
    }
    EXPECT_THAT(findings(0),
                AllOf(HasSubstr("warn permissions key:"), HasSubstr("warn permissions .penstock:"),
                      HasSubstr("warn permissions pipelines/p.yaml:"),
                      HasSubstr("warn files .schemas/project.json:")));
    m_project.ok({"schemas"});
    EXPECT_THAT(m_project.ok({"doctor"}), AllOf(HasSubstr("chmod 700"), Not(HasSubstr(".schemas"))));
}

} // namespace
} // namespace penstock
