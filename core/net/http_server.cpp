#include "core/net/http_server.h"

#include "core/io/fingerprint.h"
#include "core/model/log.h"
#include "core/model/text.h"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/core.hpp>
#include <boost/beast/http.hpp>

namespace penstock {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;
using asio::awaitable;
using asio::use_awaitable;
using asio::ip::tcp;
using ErrorCode = boost::system::error_code;
using Parser = http::request_parser<http::string_body>;

constexpr std::uint32_t largestHeader = 16 << 10;

Result<std::shared_ptr<asio::ssl::context>> loadTls(const HttpServer::Options& options) try {
    auto context = std::make_shared<asio::ssl::context>(asio::ssl::context::tls_server);
    SSL_CTX_set_min_proto_version(context->native_handle(), TLS1_2_VERSION);
    // A key with a passphrase fails, rather than asking on the terminal.
    context->set_password_callback([](auto&&...) { return std::string(); });
    context->use_certificate_chain_file(options.certificate);
    context->use_private_key_file(options.key, asio::ssl::context::pem);
    if (SSL_CTX_check_private_key(context->native_handle()) != 1) {
        return invalid("the TLS key {} is not that of {}", options.key.string(),
                       options.certificate.string());
    }
    return context;
} catch (const boost::system::system_error& error) {
    for (const Path& file : {options.certificate, options.key}) {
        if (const auto opened = openFile(file, O_RDONLY); !opened) {
            return invalid("TLS: {}", opened.error().message);
        }
    }
    return invalid("cannot use {} and {} for TLS: {}", options.certificate.string(), options.key.string(),
                   error.code().message());
}

HttpRequest requestFrom(http::request<http::string_body> message) {
    HttpRequest request{std::string(message.method_string()), {}};
    request.setTarget(message.target());
    for (const auto& field : message) {
        request.headers[toLower(field.name_string())] = field.value();
    }
    request.body = std::move(message.body());
    return request;
}

std::string headOf(const HttpResponse& response, bool keepsAlive) {
    return fmt::format(
        "HTTP/1.1 {} {}\r\nContent-Type: {}\r\nCache-Control: no-store\r\nX-Content-Type-Options: "
        "nosniff\r\n{}{}Connection: {}\r\n\r\n",
        response.status, std::string_view(http::obsolete_reason(http::int_to_status(response.status))),
        response.contentType,
        response.stream ? "" : fmt::format("Content-Length: {}\r\n", response.body.size()),
        response.status == 401 ? "WWW-Authenticate: Bearer\r\n" : "", keepsAlive ? "keep-alive" : "close");
}

class Server final : public HttpServer {
public:
    Server(EventLoop& loop, Options options, Handler handler)
        : m_options(std::move(options)), m_handler(std::move(handler)), m_acceptor(loop.context()) {}

    Result<void> start() try {
        const auto [host, port] = splitAddress(m_options.address);
        const tcp::endpoint endpoint = *tcp::resolver(m_acceptor.get_executor()).resolve(host, port).begin();
        if (m_options.certificate.empty() && !endpoint.address().is_loopback()) {
            return invalid("{} is beyond loopback, where tokens would travel in the clear; set `tls`, or "
                           "listen on 127.0.0.1",
                           m_options.address);
        }
        TRY(refreshTls());
        m_acceptor = tcp::acceptor(m_acceptor.get_executor(), endpoint);
        asio::co_spawn(m_acceptor.get_executor(), accept(), asio::detached);
        return {};
    } catch (const boost::system::system_error& error) {
        return fail("cannot listen on {}: {}", m_options.address, error.code().message());
    }

    std::string url() const override {
        const auto endpoint = m_acceptor.local_endpoint();
        const auto address = endpoint.address();
        const std::string host =
            address.is_unspecified() ? (address.is_v4() ? "127.0.0.1" : "::1") : address.to_string();
        return fmt::format("{}://{}:{}", m_tls ? "https" : "http", address.is_v4() ? host : "[" + host + "]",
                           endpoint.port());
    }

    void wakeStreams() override {
        for (const auto& timer : std::exchange(m_idleStreams, {})) {
            timer->cancel();
        }
    }

private:
    Result<void> refreshTls() {
        if (m_options.certificate.empty()) {
            return {};
        }
        const std::string identity = fileIdentity(m_options.certificate).value_or("") + "\n" +
                                     fileIdentity(m_options.key).value_or("");
        if (std::exchange(m_tlsIdentity, identity) != identity) {
            m_tls = TRY(loadTls(m_options));
        }
        return {};
    }

    awaitable<void> accept() {
        while (true) {
            ErrorCode error;
            tcp::socket socket = co_await m_acceptor.async_accept(asio::redirect_error(use_awaitable, error));
            if (error) {
                asio::steady_timer pause(m_acceptor.get_executor(), std::chrono::milliseconds(100));
                co_await pause.async_wait(use_awaitable);
            } else if (m_connections < m_options.mostConnections) {
                ++m_connections;
                asio::co_spawn(m_acceptor.get_executor(), open(std::move(socket)),
                               [this](const std::exception_ptr&) { --m_connections; });
            }
        }
    }

    // Like the functions that it calls, it throws when the connection is lost or has timed out.
    awaitable<void> open(tcp::socket socket) {
        socket.set_option(tcp::no_delay(true));
        beast::tcp_stream plain(std::move(socket));
        if (const auto refreshed = refreshTls(); !refreshed) {
            log::warning("the earlier certificate stays in use: {}", refreshed.error().message);
        }
        if (const auto tls = m_tls) {
            asio::ssl::stream<beast::tcp_stream&> secure(plain, *tls);
            plain.expires_after(m_options.patience);
            co_await secure.async_handshake(asio::ssl::stream_base::server, use_awaitable);
            co_await converse(secure, plain);
            co_await secure.async_shutdown(use_awaitable);
        } else {
            co_await converse(plain, plain);
        }
        // Closing with input unread would reset the connection before the client has read its answer.
        plain.socket().shutdown(tcp::socket::shutdown_send);
        plain.expires_after(std::chrono::seconds(2));
        for (std::array<char, 4096> unwanted{};;) {
            co_await plain.async_read_some(asio::buffer(unwanted), use_awaitable);
        }
    }

    template <typename Stream>
    awaitable<void> converse(Stream& stream, beast::tcp_stream& plain) {
        beast::flat_buffer input;
        for (bool keepsAlive = true; keepsAlive;) {
            Parser parser;
            parser.header_limit(largestHeader);
            parser.body_limit(m_options.largestBody);
            plain.expires_after(m_options.patience);
            ErrorCode error;
            co_await http::async_read(stream, input, parser, asio::redirect_error(use_awaitable, error));
            if (error == http::error::end_of_stream ||
                (error && error.category() != make_error_code(http::error::bad_method).category())) {
                co_return;
            }
            const bool isHead = parser.get().method() == http::verb::head;
            keepsAlive = !error && parser.keep_alive();
            HttpResponse response = error ? refusal(error) : answer(requestFrom(parser.release()));
            keepsAlive &= !response.stream;
            std::optional<std::string> output = headOf(response, keepsAlive) + (isHead ? "" : response.body);
            while (output) {
                plain.expires_after(m_options.patience);
                co_await asio::async_write(stream, asio::buffer(*output), use_awaitable);
                output.reset();
                if (response.stream && !isHead) {
                    output = co_await more(response.stream);
                }
            }
        }
    }

    awaitable<std::optional<std::string>> more(const HttpResponse::Stream& stream) {
        const auto timer =
            std::make_shared<asio::steady_timer>(m_acceptor.get_executor(), m_options.patience / 2);
        auto text = stream(false);
        while (text && text->empty()) {
            m_idleStreams.push_back(timer);
            ErrorCode wasWoken;
            co_await timer->async_wait(asio::redirect_error(use_awaitable, wasWoken));
            text = stream(!wasWoken);
        }
        co_return text;
    }

    HttpResponse answer(const HttpRequest& request) const try {
        return m_handler(request);
    } catch (const std::exception& exception) {
        log::warning("{} {} failed: {}", request.method, request.target(), exception.what());
        return errorResponse({.message = exception.what()}, 500);
    }

    HttpResponse refusal(const ErrorCode& error) const {
        if (error == http::error::body_limit || error == http::error::header_limit) {
            const bool isBody = error == http::error::body_limit;
            const auto limit =
                grouped(isBody ? static_cast<std::int64_t>(m_options.largestBody) : largestHeader);
            return errorResponse({Error::Kind::Invalid, fmt::format("a request's {} may hold {} bytes",
                                                                    isBody ? "body" : "header", limit)},
                                 isBody ? 413 : 431);
        }
        return errorResponse({Error::Kind::Invalid, "the request is not valid HTTP: " + error.message()});
    }

    Options m_options;
    Handler m_handler;
    tcp::acceptor m_acceptor;
    std::shared_ptr<asio::ssl::context> m_tls;
    std::string m_tlsIdentity;
    std::vector<std::shared_ptr<asio::steady_timer>> m_idleStreams;
    int m_connections = 0;
};

} // namespace

Result<std::unique_ptr<HttpServer>> HttpServer::listen(EventLoop& loop, const Options& options,
                                                       Handler handler) {
    auto server = std::make_unique<Server>(loop, options, std::move(handler));
    TRY(server->start());
    return server;
}

} // namespace penstock
