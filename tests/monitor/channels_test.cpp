#include "monitor/channels/channel.h"
#include "tests/support/real_mail_server.h"
#include "tests/support/receiver.h"
#include "tests/support/results.h"
#include "tests/support/test_project.h"

#include <gmock/gmock.h>

namespace penstock {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::Not;

// The chat services and PagerDuty cannot run here, so these answer as their documents say.
HttpResponse answerLikeTheService(const HttpRequest& request) {
    const std::string& service = request.path.front();
    return {service == "pagerduty" ? 202 : 200, service == "slack"    ? "ok"
                                                : service == "feishu" ? R"({"code":0})"
                                                                      : R"({"errcode":0})"};
}

class Channels : public testing::Test {
protected:
    void SetUp() override {
        m_project.write("secret", "SECtest");
        m_project.write("password", "mail-password");
        m_project.write("noise", "<b>bold</b> <!channel> <at user_id=\"all\"></at>\r\nBcc: "
                                 "x@example.com\r\n.\r\n\xff\xfe 数据 SECtest");
        m_project.pipeline("早报", "tasks: {load: {run: 'test -e fixed || { cat noise; exit 3; }'}}");
    }

    void use(const std::string& type, const std::string& more = "") const {
        m_project.settings(fmt::format("channels: {{c: {{type: {}, min_interval: 0s, url: '{}', {}}}}}", type,
                                       m_service.url("/" + type + "?token=robot-token-1"), more));
    }
    Json failAndHear() {
        m_project.call({"run", "早报"});
        return m_service.awaitJson(m_service.requests().size());
    }

    TestProject m_project;
    Receiver m_service{answerLikeTheService};
};

TEST(Signatures, AreThoseOfTheRecipes) {
    const Instant time(1700000000000ms);
    EXPECT_EQ(dingTalkSignature("SECtest", time), "aZLLrriXgn05YbwaGR7knYsLeJADjr9NwLaNNKpxh4g=");
    EXPECT_EQ(feishuSignature("SECtest", time), "G7XpBpG8NgG02fJOAhX6FRAObIljmFoxVReo8I62pEk=");
}

TEST_F(Channels, AWebhookGetsAlertmanagersJsonSigned) {
    use("webhook", "secret: {file: secret}, headers: {X-Team: bi, Authorization: {file: password}}");
    const Json body = failAndHear();
    EXPECT_EQ(at(body, "/version") + " " + at(body, "/status") + " " + at(body, "/receiver"), "4 firing c");
    EXPECT_EQ(at(body, "/alerts/0/labels"),
              R"({"alertname":"TaskFailed","pipeline":"早报","severity":"critical","task":"load"})");
    EXPECT_THAT(at(body, "/alerts/0/annotations/description"),
                HasSubstr("  Bcc: x@example.com\n  .\n  \uFFFD\uFFFD 数据 ***"));

    const HttpRequest request = m_service.await(1);
    EXPECT_EQ(request.header("x-team") + " " + request.header("authorization"), "bi mail-password");
    m_project.write("signed", request.header("x-penstock-timestamp") + "." + request.body);
    EXPECT_EQ(request.header("x-penstock-signature"),
              "sha256=" + runProgram({"openssl", "dgst", "-sha256", "-hmac", "SECtest", "-r",
                                      m_project.path() / "signed"})
                              .out.substr(0, 64));
}

TEST_F(Channels, SlackGetsEscapedText) {
    use("slack");
    const std::string text = at(failAndHear(), "/text");
    EXPECT_THAT(text, HasSubstr("&lt;b&gt;bold&lt;/b&gt; &lt;!channel&gt;"));
    EXPECT_THAT(text, Not(HasSubstr("<")));
}

TEST_F(Channels, DingTalkIsSignedInItsUrl) {
    use("dingtalk", "secret: {file: secret}");
    EXPECT_THAT(at(failAndHear(), "/text/content"),
                testing::AllOf(HasSubstr("load of 早报"), Not(HasSubstr("<"))));
    const HttpFields query = m_service.await(1).query;
    EXPECT_EQ(query.at("sign"),
              dingTalkSignature("SECtest", Instant(Duration(std::stoll(query.at("timestamp"))))));
}

TEST_F(Channels, FeishuIsSignedInItsBodyAndMentionsNobody) {
    use("feishu", "secret: {file: secret}");
    const Json body = failAndHear();
    EXPECT_THAT(at(body, "/content/text"), testing::AllOf(HasSubstr("＜at user_id"), Not(HasSubstr("<"))));
    EXPECT_EQ(at(body, "/sign"),
              feishuSignature("SECtest", Instant(std::chrono::seconds(std::stoll(at(body, "/timestamp"))))));
}

TEST_F(Channels, WeComGetsNoMoreThanItTakes) {
    use("wecom");
    m_project.write("noise", std::string(5000, '<'));
    const std::string text = at(failAndHear(), "/text/content");
    EXPECT_LE(text.size(), 2048);
    EXPECT_THAT(text, testing::AllOf(HasSubstr("penstock retry 1"), HasSubstr("penstock alerts show 1"),
                                     Not(HasSubstr("<"))));
}

TEST_F(Channels, PagerDutyResolvesTheIncidentThatItOpened) {
    use("pagerduty", "routing_key: {file: password}");
    const Json trigger = failAndHear();
    EXPECT_EQ(at(trigger, "/event_action") + " " + at(trigger, "/payload/severity") + " " +
                  at(trigger, "/routing_key"),
              "trigger critical mail-password");
    EXPECT_THAT(at(trigger, "/payload/custom_details/text"), HasSubstr("<!channel>"));
    m_project.write("fixed", "");
    m_project.ok({"retry", "1"});
    EXPECT_EQ(at(m_service.awaitJson(2), "/event_action"), "resolve");
    EXPECT_EQ(at(m_service.awaitJson(2), "/dedup_key"), at(trigger, "/dedup_key"));
}

TEST_F(Channels, PagerDutyGetsEachEventOncePastARateLimit) {
    const Receiver limited(
        [count = 0](const HttpRequest&) mutable { return HttpResponse{++count == 2 ? 429 : 202}; });
    m_project.settings(fmt::format(
        "channels: {{c: {{type: pagerduty, routing_key: {{file: password}}, url: '{}'}}}}", limited.url()));
    m_project.ok({"alerts", "test", "c"});
    EXPECT_EQ(at(limited.awaitJson(1), "/event_action") + " " + at(limited.awaitJson(3), "/event_action"),
              "trigger resolve");
}

TEST_F(Channels, AFailureInsideA200IsAFailureAndRepeatsNoToken) {
    const Receiver refusing([](const HttpRequest& request) {
        return HttpResponse{
            200,
            toText(JsonObject{{"errcode", 310000}, {"code", 19001}, {"errmsg", "bad " + request.target()}})};
    });
    for (const char* type : {"slack", "dingtalk", "feishu", "wecom"}) {
        m_project.settings(fmt::format("channels: {{{0}: {{type: {0}, url: '{1}'}}}}", type,
                                       refusing.url("/send?key=robot-token-1")));
        const Output output = m_project.call({"alerts", "test", type});
        EXPECT_EQ(output.status, 3) << type;
        EXPECT_THAT(output.err, testing::AllOf(HasSubstr("did not take the test message: "),
                                               Not(HasSubstr("robot-token-1"))));
    }
}

TEST_F(Channels, MailArrivesPlainAndOverBothKindsOfTls) {
    makeCertificate(m_project.path(), "IP:127.0.0.1");
    for (const auto& [mode, settings] :
         {std::pair{"plain", "smtp: 'smtp://{}'"},
          {"starttls", "smtp: 'smtp://{}', ca_file: cert.pem, user: etl, password: {{file: password}}"},
          {"tls", "smtp: 'smtps://{}', ca_file: cert.pem"}}) {
        const RealMailServer server(mode, m_project.path());
        m_project.settings(fmt::format("channels: {{{}: {{type: email, from: '平台 <p@example.com>', to: "
                                       "[a@example.com, b@example.com], {}}}}}",
                                       mode, fmt::format(fmt::runtime(settings), server.address())));
        const Output run = m_project.call({"run", "早报"});
        ASSERT_EQ(server.mails().size(), 1) << mode << run;
        const Json mail = server.mails().front();
        EXPECT_EQ(mail.at("tls"), std::string(mode) != "plain");
        EXPECT_EQ(at(mail, "/to") + at(mail, "/type"),
                  R"(["a@example.com","b@example.com"]multipart/alternative)");
        EXPECT_EQ(at(mail, "/headers/from"), "平台 <p@example.com>");
        EXPECT_THAT(at(mail, "/headers/subject"), HasSubstr("CRITICAL: load of 早报 for "));
        EXPECT_FALSE(mail.at("headers").as_object().contains("bcc"));
        EXPECT_THAT(at(mail, "/text"),
                    testing::AllOf(HasSubstr("<b>bold</b>"), HasSubstr("数据"), HasSubstr("penstock ack 1")));
        EXPECT_THAT(at(mail, "/html"),
                    testing::AllOf(HasSubstr("&lt;b&gt;bold"), Not(HasSubstr("<!channel>"))));
    }
}

TEST_F(Channels, MailIsNotSentToAServerThatCannotProveItself) {
    makeCertificate(m_project.path(), "IP:127.0.0.1");
    for (const auto& [mode, problem] : {std::pair{"starttls", "certificate"}, {"plain", "STARTTLS"}}) {
        const RealMailServer server(mode, m_project.path());
        m_project.settings(fmt::format("channels: {{m: {{type: email, from: p@example.com, to: "
                                       "a@example.com, starttls: true, smtp: 'smtp://{}'}}}}",
                                       server.address()));
        EXPECT_THAT(m_project.call({"alerts", "test", "m"}).err, HasSubstr(problem));
        EXPECT_TRUE(server.mails().empty());
    }
}

TEST_F(Channels, MistakesAreNamedWithoutTheUrl) {
    for (const auto& [settings, problem] :
         {std::pair{"channels: {c: 'https://x/robot-token-1'}", "must be a map"},
          {"channels: {c: {type: slack, url: 'x/robot-token-1'}}", "must start with http"},
          {"channels: {c: {type: slack, url:'http://x/robot-token-1'}}", "put a space"},
          {"channels: {c: {type: slack}}", "`url` is missing"},
          {"channels: {c: {type: slack, url: 'http://x', to: a@b}}", "`to` is not for"},
          {"alerts: {routes: [{to: c}]}", "not under `channels`"},
          {"alerts: {routes: [{to: [], match: {alertname: TaskFaild}}]}", "TaskFailed"},
          {"probes: {p: {disk: ., min_free: 10}}", "not a size"}}) {
        m_project.settings(settings);
        const Output output = m_project.call({"validate"});
        EXPECT_THAT(output.out + output.err,
                    testing::AllOf(HasSubstr(problem), Not(HasSubstr("robot-token-1"))));
    }
}

} // namespace
} // namespace penstock
