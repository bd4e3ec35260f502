#pragma once

#include "monitor/channels/channel.h"

// HTTP and SMTP, with the channel's `ca_file`. Certificates are always verified, and no redirect is followed.
namespace penstock {

/// A POST of JSON, or without a body a GET. Gives the answer's body if its status is 2xx. Headers are `Name:
/// value`.
Result<std::string> request(Delivery& delivery, const std::string& url,
                            const std::optional<std::string>& json,
                            const std::vector<std::string>& headers = {});

struct Mail {
    std::string from; ///< Bare addresses.
    std::vector<std::string> to;
    std::vector<std::string> headers;
    std::string text;
    std::string html;
};

/// By the channel's `smtp`, `starttls`, `user` and `password`.
Result<void> sendMail(const Setting& channel, const Mail& mail);

// These connect as the above do, with TLS and the mail server's login, and then hang up.
Result<void> reachUrl(const std::string& url, const Setting& channel);
Result<void> reachMailServer(const Setting& channel);

} // namespace penstock
