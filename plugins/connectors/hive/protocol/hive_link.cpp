#include "plugins/connectors/hive/protocol/hive_link.h"

#include "core/model/text.h"
#include "plugins/connectors/hive/protocol/sasl_transport.h"

#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/transport/TBufferTransports.h>
#include <thrift/transport/TSSLSocket.h>

#include <csignal>
#include <fcntl.h>
#include <openssl/ssl.h>

namespace penstock {
namespace {

using namespace apache::thrift::transport;
using namespace std::chrono_literals;

// Its sockets check the server's certificate and name.
struct TlsSockets final : TSSLSocketFactory {
    TlsSockets(const std::string& host, const Path& caFile) {
        authenticate(true);
        // Thrift's own check is content with a certificate for whatever address the name led to.
        X509_VERIFY_PARAM* wanted = SSL_CTX_get0_param(ctx_->get());
        if (X509_VERIFY_PARAM_set1_ip_asc(wanted, host.c_str()) != 1 &&
            X509_VERIFY_PARAM_set1_host(wanted, host.data(), host.size()) != 1) {
            throw TSSLException("no certificate can name such a host");
        }
        if (caFile.empty()) {
            SSL_CTX_set_default_verify_paths(ctx_->get());
        } else {
            loadTrustedCertificates(caFile.c_str());
        }
    }
};

std::shared_ptr<TSocket> socketFor(const HiveLogin& login) {
    [[maybe_unused]] static const bool isPrepared = [] {
        // Thrift would print every failure that it also throws, and shut OpenSSL down under its other users.
        apache::thrift::GlobalOutput.setOutputFunction([](const char* /*message*/) {});
        TSSLSocketFactory::setManualOpenSSLInitialization(true);
        return true;
    }();
    if (!login.isTls) {
        return std::make_shared<TSocket>(login.host, login.port);
    }
    // OpenSSL writes to a closed socket without MSG_NOSIGNAL.
    std::ignore = std::signal(SIGPIPE, SIG_IGN);
    return TlsSockets(login.host, login.caFile).createSocket(login.host, login.port);
}

} // namespace

Result<std::unique_ptr<HiveLink>> HiveLink::open(const HiveLogin& login) {
    if (login.isTls && !login.caFile.empty()) {
        TRY(openFile(login.caFile, O_RDONLY));
    }
    auto link = std::make_unique<HiveLink>();
    link->m_address = login.address();
    TRY(link->exchange([&] {
        link->m_socket = socketFor(login);
        link->m_socket->setConnTimeout(connectSeconds * 1000);
        link->m_socket->setKeepAlive(true);
        link->setPatience(std::chrono::seconds(connectSeconds));
        link->m_socket->open();
    }));
    link->m_advice =
        fmt::format("; does the server take `auth: {}` and `tls: {}`?", nameOf(login.auth), login.isTls);
    std::shared_ptr<TTransport> transport;
    if (login.auth == HiveAuth::NoSasl) {
        transport = std::make_shared<TBufferedTransport>(link->m_socket, 64 << 10);
    } else {
        const auto sasl = std::make_shared<SaslTransport>(link->m_socket);
        Result<void> admitted;
        TRY(link->exchange([&] { admitted = sasl->logIn(login); }));
        TRY(std::move(admitted));
        transport = sasl;
    }
    link->m_client = std::make_unique<hs2::ServerClient>(
        std::make_shared<apache::thrift::protocol::TBinaryProtocol>(transport, 0, 0, true, true));
    link->setPatience(2min);
    return link;
}

void HiveLink::setPatience(std::chrono::seconds patience) {
    m_socket->setRecvTimeout(static_cast<int>(Duration(patience).count()));
    m_socket->setSendTimeout(static_cast<int>(Duration(patience).count()));
}

Result<void> HiveLink::exchange(const std::function<void()>& talk) {
    if (m_fault) {
        return Failure(*m_fault);
    }
    try {
        talk();
        m_advice.clear();
        return {};
    } catch (const std::exception& exception) {
        m_fault = fail(Error::Kind::Unreachable, "cannot talk to HiveServer2 at {}: {}{}", m_address,
                       printable(exception.what()), m_advice)
                      .error();
        return Failure(*m_fault);
    }
}

Result<void> HiveLink::check(const hs2::Status& status) {
    if (status.code <= hs2::StatusCode::StillExecuting) {
        return {};
    }
    return hiveFailure(status.sqlState, status.message.empty() ? "the session is gone" : status.message);
}

Failure hiveFailure(std::string_view sqlState, std::string_view message) {
    // Spark begins with the names of Java's classes, and may end with the query's plan.
    constexpr std::string_view className = "Exception: ";
    if (const auto at = message.substr(0, message.find('\n')).rfind(className);
        at != std::string_view::npos && message.substr(0, at).contains("org.apache.")) {
        message.remove_prefix(at + className.size());
    }
    message = message.substr(0, std::min(message.find("\n\tat "), message.find(";\n'")));
    const bool isMissing = std::ranges::contains(std::array{"42P01", "42S02", "42704"}, sqlState) ||
                           message.contains("[Error 10072]"); // Hive has no such database.
    return serverFailure(isMissing                    ? Error::Kind::NotFound
                         : sqlState.starts_with("42") ? Error::Kind::Invalid
                                                      : Error::Kind::Failed,
                         "HiveServer2", sqlState.empty() ? "HY000" : sqlState, shortened(message, 4000));
}

} // namespace penstock
