#pragma once

#include "core/model/json.h"
#include "tests/support/loopback_port.h"
#include "tests/support/process.h"

namespace penstock {

/// Writes `cert.pem` and `key.pem`, for a name such as `IP:127.0.0.1`.
void makeCertificate(const Path& folder, const std::string& name);

/// aiosmtpd on loopback.
class RealMailServer {
public:
    /// `mode` is `plain`, `tls`, or `starttls`, which also wants the login `etl`, `mail-password`. The folder
    /// holds its certificate.
    RealMailServer(const std::string& mode, const Path& folder);

    std::string address() const { return m_port.address(); }
    /// Each as mail_server.py describes it.
    std::vector<Json> mails() const;

private:
    LoopbackPort m_port;
    Process m_server;
};

} // namespace penstock
