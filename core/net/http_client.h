#pragma once

#include "core/io/file.h"
#include "core/model/time.h"
#include "core/net/http.h"

#include <memory>

namespace penstock {

/// One connection to a server, for a caller that waits. Every failure is `Unreachable`, but for a mistake in
/// the options. After one, make a new connection.
class HttpClient {
public:
    struct Options {
        std::string url;    ///< `http://` only for loopback, since requests carry tokens.
        Path authorities{}; ///< PEM certificates to trust, in place of the system's.
        Path pinned{};      ///< If given, the server must show this very certificate, whatever names it has.
        Duration timeout = std::chrono::minutes(2);
    };

    static Result<std::unique_ptr<HttpClient>> connect(const Options& options);
    virtual ~HttpClient() = default;

    virtual Result<HttpResponse> send(const HttpRequest& request) = 0;
};

} // namespace penstock
