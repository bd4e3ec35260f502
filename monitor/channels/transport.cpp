#include "monitor/channels/transport.h"

#include <QUrl>

#include <arpa/inet.h>
#include <curl/curl.h>

namespace penstock {
namespace {

bool isLoopback(const std::string& url) {
    const std::string host = QUrl(QString::fromStdString(url)).host().toStdString();
    in_addr address{};
    return host == "localhost" || host == "::1" ||
           (::inet_aton(host.c_str(), &address) != 0 && ntohl(address.s_addr) >> 24U == IN_LOOPBACKNET);
}

class Transfer {
public:
    Transfer(const std::string& url, const char* protocols, const Setting& channel) {
        set(CURLOPT_URL, url.c_str());
        set(CURLOPT_PROTOCOLS_STR, protocols);
        set(CURLOPT_CONNECTTIMEOUT, 10L);
        set(CURLOPT_TIMEOUT, 30L);
        set(CURLOPT_ERRORBUFFER, m_error.data());
        if (channel["ca_file"]) {
            set(CURLOPT_CAINFO, channel["ca_file"].text.c_str());
            set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
        }
        if (isLoopback(url)) {
            set(CURLOPT_PROXY, "");
        }
    }
    Transfer(Transfer&&) = delete;
    ~Transfer() { std::ranges::for_each(m_lists, curl_slist_free_all); }

    CURL* handle() const { return m_handle.get(); }

    template <typename Value>
    void set(CURLoption option, Value value) {
        curl_easy_setopt(handle(), option, value);
    }
    void setList(CURLoption option, const std::vector<std::string>& items) {
        curl_slist*& list = m_lists.emplace_back();
        for (const std::string& item : items) {
            list = curl_slist_append(list, item.c_str());
        }
        set(option, list);
    }
    template <typename Value>
    Value get(CURLINFO what) const {
        Value value{};
        curl_easy_getinfo(handle(), what, &value);
        return value;
    }

    Result<void> perform() {
        const CURLcode code = curl_easy_perform(handle());
        return code == CURLE_OK ? Result<void>()
                                : fail("{}", m_error[0] != 0 ? m_error.data() : curl_easy_strerror(code));
    }
    Result<void> connectOnly() {
        set(CURLOPT_CONNECT_ONLY, 1L);
        return perform();
    }

private:
    std::array<char, CURL_ERROR_SIZE> m_error{};
    std::vector<curl_slist*> m_lists;
    std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> m_handle{curl_easy_init(), curl_easy_cleanup};
};

class MailTransfer : public Transfer {
public:
    explicit MailTransfer(const Setting& channel) : Transfer(channel["smtp"].text, "smtp,smtps", channel) {
        if (channel["starttls"].boolean().value_or(!isLoopback(channel["smtp"].text) || channel["ca_file"])) {
            set(CURLOPT_USE_SSL, static_cast<long>(CURLUSESSL_ALL));
        }
        if (channel["user"]) {
            set(CURLOPT_USERNAME, channel["user"].text.c_str());
            set(CURLOPT_PASSWORD, channel["password"].text.c_str());
        }
    }
};

std::size_t keepStart(char* bytes, std::size_t /*one*/, std::size_t count, void* body) {
    constexpr std::size_t longest = 64 << 10;
    auto& text = *static_cast<std::string*>(body);
    text.append(bytes, std::min(count, longest - text.size()));
    return count;
}

} // namespace

Result<std::string> request(Delivery& delivery, const std::string& url,
                            const std::optional<std::string>& json, const std::vector<std::string>& headers) {
    Transfer transfer(url, "http,https", delivery.settings);
    std::vector<std::string> allHeaders = headers;
    if (json) {
        allHeaders.insert(allHeaders.end(), {"Content-Type: application/json", "Expect:"});
        transfer.set(CURLOPT_POSTFIELDS, json->c_str());
    }
    std::string body;
    transfer.setList(CURLOPT_HTTPHEADER, allHeaders);
    transfer.set(CURLOPT_USERAGENT, "Penstock");
    transfer.set(CURLOPT_WRITEFUNCTION, keepStart);
    transfer.set(CURLOPT_WRITEDATA, &body);
    TRY(transfer.perform());

    const auto status = transfer.get<long>(CURLINFO_RESPONSE_CODE);
    if (status / 100 == 2) {
        return body;
    }
    delivery.wait = std::chrono::seconds(
        std::max<curl_off_t>(transfer.get<curl_off_t>(CURLINFO_RETRY_AFTER), status == 429 ? 1 : 0));
    // A page of text may repeat the URL in a form that no mask knows. A code such as `no_service` cannot.
    const bool isCode = !body.empty() && body.size() < 40 &&
                        body.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") == std::string::npos;
    return fail("it answered HTTP {}{}", status, isCode ? ": " + body : "");
}

Result<void> sendMail(const Setting& channel, const Mail& mail) {
    MailTransfer transfer(channel);
    transfer.set(CURLOPT_MAIL_FROM, mail.from.c_str());
    transfer.setList(CURLOPT_MAIL_RCPT, mail.to);
    // Or else one closed mailbox would keep every alert from all the others.
    transfer.set(CURLOPT_MAIL_RCPT_ALLLOWFAILS, 1L);

    const std::unique_ptr<curl_mime, decltype(&curl_mime_free)> parts(curl_mime_init(transfer.handle()),
                                                                      curl_mime_free);
    for (const auto& [type, text] :
         {std::pair{"text/plain; charset=utf-8", mail.text}, {"text/html; charset=utf-8", mail.html}}) {
        const std::string lines = replaceAll(text, "\n", "\r\n");
        curl_mimepart* part = curl_mime_addpart(parts.get());
        curl_mime_data(part, lines.data(), lines.size());
        curl_mime_type(part, type);
        curl_mime_encoder(part, "quoted-printable");
    }
    std::vector<std::string> headers = mail.headers;
    headers.emplace_back("Content-Type: multipart/alternative");
    transfer.setList(CURLOPT_HTTPHEADER, headers);
    transfer.set(CURLOPT_MIMEPOST, parts.get());
    return transfer.perform();
}

Result<void> reachUrl(const std::string& url, const Setting& channel) {
    return Transfer(url, "http,https", channel).connectOnly();
}

Result<void> reachMailServer(const Setting& channel) {
    return MailTransfer(channel).connectOnly();
}

} // namespace penstock
