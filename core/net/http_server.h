#pragma once

#include "core/io/file.h"
#include "core/net/event_loop.h"
#include "core/net/http.h"

namespace penstock {

/// HTTP/1.1, plain or over TLS, on an event loop.
class HttpServer {
public:
    struct Options {
        std::string address; ///< `HOST:PORT`; port 0 takes a free one.
        /// PEM files, read again when they change. Without them, only a loopback address is accepted.
        Path certificate{};
        Path key{};
        std::size_t largestBody = 1 << 20;
        int mostConnections = 1000;
        /// For a whole request to arrive, for a response to be taken, and between requests.
        Duration patience = std::chrono::seconds(30);
    };
    using Handler = std::function<HttpResponse(const HttpRequest&)>;

    static Result<std::unique_ptr<HttpServer>> listen(EventLoop& loop, const Options& options,
                                                      Handler handler);
    virtual ~HttpServer() = default;

    /// By which this host reaches it.
    virtual std::string url() const = 0;
    /// Has each endless response look for more.
    virtual void wakeStreams() = 0;
};

} // namespace penstock
