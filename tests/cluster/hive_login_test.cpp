#include "tests/cluster/hadoop_servers.h"
#include "tests/support/test_project.h"

#include <gmock/gmock.h>

namespace penstock {
namespace {

using testing::HasSubstr;
using Door = RealSpark::Door;

// The answer to a query, or else the exit status and the error.
std::string through(Door door, const std::string& settings, const ProcessOptions& options = {},
                    const std::string& query = "SELECT 6 * 7 AS v") {
    const TestProject project;
    project.settings(fmt::format("connections: {{db: {{type: hive, host: localhost, port: {}, {}}}}}",
                                 sharedSpark().port(door), settings));
    const Output output = project.call({"query", query, "--connection", "db", "--format", "csv"}, options);
    return output.status == 0 ? output.out : fmt::format("{}: {}", output.status, output.err);
}

constexpr const char* answer = "v\n42\n";

TEST(HiveLogin, GoesWithOrWithoutSasl) {
    EXPECT_EQ(through(Door::Plain, "user: etl"), answer);
    EXPECT_EQ(through(Door::NoSasl, "user: etl, auth: nosasl"), answer);
    EXPECT_THAT(through(Door::Plain, "user: etl, auth: nosasl"),
                HasSubstr("does the server take `auth: nosasl`"));
    EXPECT_THAT(through(Door::Kerberos, "user: etl"), HasSubstr("refused the login with `auth: plain`"));
    EXPECT_THAT(through(Door::Plain, "auth: plain"), HasSubstr("needs a `user`"));
    EXPECT_THAT(through(Door::Plain, "user: etl, database: absent"), HasSubstr("SCHEMA_NOT_FOUND"));
}

TEST(HiveLogin, TrustsOnlyACertificateThatItCanVerify) {
    EXPECT_EQ(through(Door::Tls, "user: etl, ca_file: " + sharedSpark().certificate().native()), answer);
    EXPECT_THAT(through(Door::Tls, "user: etl, tls: true"), HasSubstr("certificate verify failed"));
    EXPECT_THAT(through(Door::Tls, "user: etl"), HasSubstr("`tls: false`"));
}

TEST(HiveLogin, RefusesACertificateForAnotherHost) {
    const auto askAt = [](const std::string& host) {
        const TestProject project;
        project.settings(
            fmt::format("connections: {{db: {{type: hive, host: '{}', port: {}, user: etl, ca_file: {}}}}}",
                        host, sharedSpark().port(Door::Tls), sharedSpark().certificate().native()));
        const Output output =
            project.call({"query", "SELECT 42 AS v", "--connection", "db", "--format", "csv"});
        return output.out + output.err;
    };
    EXPECT_EQ(askAt("127.0.0.1"), answer);
    // The same server, by a name that its certificate does not have.
    EXPECT_THAT(askAt("127.1"), HasSubstr("certificate verify failed"));
}

TEST(HiveLogin, UsesAKeytabOrTheUsersTicket) {
    const RealKdc& kdc = sharedKdc();
    const std::string keytab = "kerberos: {principal: etl, keytab: " + kdc.keytab().native();
    EXPECT_EQ(through(Door::Kerberos, keytab + "}", kdc.client(), "SELECT current_user() AS v"), "v\netl\n");
    EXPECT_EQ(through(Door::Kerberos, "auth: kerberos", kdc.clientWithTicket()), answer);
    EXPECT_EQ(through(Door::Sealed, keytab + ", service: hive/_HOST@PENSTOCK.TEST}", kdc.client()), answer);
    EXPECT_THAT(through(Door::Kerberos, "auth: kerberos", kdc.client()), HasSubstr("run kinit"));
    EXPECT_THAT(through(Door::Kerberos, keytab + ", service: other}", kdc.client()),
                HasSubstr("not found in Kerberos database"));
    EXPECT_THAT(through(Door::Kerberos, "kerberos: {keytab: absent}", kdc.client()),
                HasSubstr("cannot read"));
}

TEST(HiveLogin, AppliesSessionSettings) {
    EXPECT_EQ(through(Door::Plain, "user: etl, session: {spark.sql.ansi.enabled: false}", {},
                      "SELECT 1 / 0 IS NULL AS v"),
              "v\ntrue\n");
    EXPECT_THAT(through(Door::Plain, "user: etl, session: {spark.sql.session.timeZone: UTC}"),
                HasSubstr("set `timezone`"));
}

} // namespace
} // namespace penstock
