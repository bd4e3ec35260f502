#include "tests/support/real_mail_server.h"

#include "core/model/text.h"
#include "tests/support/results.h"

namespace penstock {

void makeCertificate(const Path& folder, const std::string& name) {
    const Output made =
        runProgram({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
                    "-nodes", "-subj", "/CN=test", "-addext", "subjectAltName=" + name, "-keyout",
                    folder / "key.pem", "-out", folder / "cert.pem"});
    if (made.status != 0) {
        throw std::runtime_error(made.err);
    }
}

RealMailServer::RealMailServer(const std::string& mode, const Path& folder)
    : m_server({"/usr/bin/python3", MAIL_SERVER_SCRIPT, m_port.number(), mode, folder / "cert.pem",
                folder / "key.pem"}) {
    waitUntil("the mail server is ready", [&] {
        if (!isAlive(m_server.id())) {
            throw std::runtime_error("aiosmtpd did not start: " + m_server.errSoFar());
        }
        return m_server.errSoFar().contains("ready\n");
    });
}

std::vector<Json> RealMailServer::mails() const {
    const std::string out = m_server.outSoFar();
    std::vector<Json> mails;
    for (const auto line : split(out, '\n')) {
        if (!line.empty()) {
            mails.push_back(must(parseJson(line)));
        }
    }
    return mails;
}

} // namespace penstock
