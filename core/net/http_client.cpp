#include "core/net/http_client.h"

#include "core/model/text.h"

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/beast/core.hpp>
#include <boost/beast/http.hpp>

namespace penstock {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;
using asio::ip::tcp;

bool isCertificateIn(const X509* shown, const Path& file) {
    const std::unique_ptr<BIO, decltype(&BIO_free)> input(BIO_new_file(file.c_str(), "r"), BIO_free);
    const std::unique_ptr<X509, decltype(&X509_free)> wanted(
        input ? PEM_read_bio_X509(input.get(), nullptr, nullptr, nullptr) : nullptr, X509_free);
    return shown != nullptr && wanted && X509_cmp(shown, wanted.get()) == 0;
}

class Connection final : public HttpClient {
public:
    explicit Connection(Options options) : m_options(std::move(options)) {}

    Result<void> open() try {
        const auto schemeEnd = m_options.url.find("://");
        const std::string scheme = m_options.url.substr(0, schemeEnd);
        if (schemeEnd == std::string::npos || (scheme != "http" && scheme != "https")) {
            return invalid("{} is not a URL like https://HOST:7420", excerpt(m_options.url));
        }
        const std::string rest = m_options.url.substr(schemeEnd + 3);
        m_authority = rest.substr(0, rest.find('/'));
        m_prefix = rest.substr(m_authority.size());
        m_prefix.erase(m_prefix.find_last_not_of('/') + 1);
        const auto [host, port] = splitAddress(m_authority);
        const auto endpoints = tcp::resolver(m_io).resolve(host, port.empty() ? scheme : port);
        if (scheme == "http" && !std::ranges::all_of(endpoints, [](const auto& entry) {
                return entry.endpoint().address().is_loopback();
            })) {
            return invalid("{} is beyond loopback, where the token would travel in the clear; use https",
                           m_options.url);
        }
        m_plain.expires_after(std::chrono::seconds(10));
        TRY(finish([&](const Done& done) {
            m_plain.async_connect(endpoints, [done](const auto& error, const auto&) { done(error, 0); });
        }));
        m_plain.socket().set_option(tcp::no_delay(true));
        return scheme == "https" ? shakeHands(host) : Result<void>();
    } catch (const boost::system::system_error& error) {
        return unreachable(error.code().message());
    }

    Result<HttpResponse> send(const HttpRequest& request) override {
        http::request<http::string_body> message(http::string_to_verb(request.method),
                                                 m_prefix + request.target(), 11, request.body);
        message.set(http::field::host, m_authority);
        for (const auto& [name, value] : request.headers) {
            message.set(name, value);
        }
        message.prepare_payload();
        http::response_parser<http::string_body> parser;
        parser.body_limit(1 << 30);
        m_plain.expires_after(m_options.timeout);
        const auto exchange = [&](auto& stream) -> Result<void> {
            TRY(finish([&](const Done& done) { http::async_write(stream, message, done); }));
            return finish([&](const Done& done) { http::async_read(stream, m_input, parser, done); });
        };
        TRY(m_secure ? exchange(*m_secure) : exchange(m_plain));
        auto response = parser.release();
        return HttpResponse{static_cast<int>(response.result_int()), std::move(response.body()),
                            std::string(response[http::field::content_type])};
    }

private:
    using Done = std::function<void(const boost::system::error_code&, std::size_t)>;

    Result<void> shakeHands(const std::string& host) {
        asio::ssl::context context(asio::ssl::context::tls_client);
        const bool isPinned = !m_options.pinned.empty();
        if (!m_options.authorities.empty()) {
            if (SSL_CTX_load_verify_file(context.native_handle(), m_options.authorities.c_str()) != 1) {
                return invalid("{} cannot be read, or holds no PEM certificate",
                               m_options.authorities.string());
            }
        } else if (!isPinned) {
            context.set_default_verify_paths();
        }
        SSL* const session = m_secure.emplace(m_plain, context).native_handle();
        m_secure->set_verify_mode(isPinned ? asio::ssl::verify_none : asio::ssl::verify_peer);
        SSL_set1_host(session, host.c_str());
        SSL_set_tlsext_host_name(session, host.c_str());
        auto shaken = finish([&](const Done& done) {
            m_secure->async_handshake(asio::ssl::stream_base::client,
                                      [done](const auto& error) { done(error, 0); });
        });
        if (const auto verdict = SSL_get_verify_result(session);
            !shaken && !isPinned && verdict != X509_V_OK) {
            return unreachable(
                fmt::format("its certificate is not trusted: {}", X509_verify_cert_error_string(verdict)));
        }
        if (shaken && isPinned && !isCertificateIn(SSL_get0_peer_certificate(session), m_options.pinned)) {
            return unreachable("its certificate is not the project's");
        }
        return shaken;
    }

    // Only asynchronous calls have timeouts.
    Result<void> finish(const std::function<void(const Done&)>& start) {
        boost::system::error_code result;
        start([&](const auto& error, std::size_t) { result = error; });
        m_io.restart();
        m_io.run();
        return result ? unreachable(result.message()) : Result<void>();
    }

    Failure unreachable(std::string_view reason) const {
        return fail(Error::Kind::Unreachable, "cannot reach {}: {}", m_options.url, reason);
    }

    Options m_options;
    std::string m_authority;
    std::string m_prefix;
    asio::io_context m_io{1};
    beast::tcp_stream m_plain{m_io};
    std::optional<asio::ssl::stream<beast::tcp_stream&>> m_secure;
    beast::flat_buffer m_input;
};

} // namespace

Result<std::unique_ptr<HttpClient>> HttpClient::connect(const Options& options) {
    auto connection = std::make_unique<Connection>(options);
    TRY(connection->open());
    return connection;
}

} // namespace penstock
