#include "core/io/file.h"
#include "monitor/channels/message_text.h"
#include "monitor/channels/transport.h"

#include <QString>

namespace penstock {
namespace {

std::string addressIn(const std::string& mailbox) {
    const auto open = mailbox.find('<');
    return open == std::string::npos ? mailbox : mailbox.substr(open + 1, mailbox.size() - open - 2);
}

// RFC 2047, in words short enough for a line, each of whole characters.
std::string encodedWords(std::string_view text) {
    constexpr std::size_t longest = 39;
    std::vector<std::string> words;
    while (!text.empty()) {
        std::size_t size = std::min(longest, text.size());
        while (size > 1 && size < text.size() && (static_cast<unsigned char>(text[size]) & 0xc0U) == 0x80) {
            --size;
        }
        words.push_back("=?UTF-8?B?" + QByteArray(text.data(), size).toBase64().toStdString() + "?=");
        text.remove_prefix(size);
    }
    return join(words, "\r\n ");
}

std::string subjectHeader(const std::string& text) {
    const bool isPlain = text.find("=?") == std::string::npos &&
                         std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
    return "Subject: " + (isPlain ? text : encodedWords(text));
}

std::string mailboxHeader(const std::string& mailbox) {
    const auto open = mailbox.find('<');
    const std::string name =
        replaceAll(trimmed(mailbox.substr(0, open == std::string::npos ? 0 : open)), "\"", "");
    return name.empty() ? addressIn(mailbox) : fmt::format("{} <{}>", encodedWords(name), addressIn(mailbox));
}

std::string htmlOf(const Delivery& delivery) {
    constexpr std::size_t mostInDetail = 50;
    const auto escaped = [](const std::string& text) {
        return QString::fromStdString(text).toHtmlEscaped().toStdString();
    };
    std::string html = "<html><body style=\"font-family:sans-serif\">\n";
    std::size_t count = 0;
    for (const Mention* mention : byUrgency(delivery.notification)) {
        const Alert& alert = mention->alert;
        html += fmt::format("<p><b style=\"color:{}\">{}</b> {}</p>\n",
                            alert.ended          ? "#1a7f37"
                            : alert.isCritical() ? "#cf222e"
                                                 : "#9a6700",
                            headingOf(*mention), escaped(alert.summary));
        if (++count <= mostInDetail) {
            html += fmt::format("<pre style=\"white-space:pre-wrap\">{}</pre>\n",
                                escaped(detailsOf(*mention, delivery.zone)));
        }
    }
    return html + "</body></html>\n";
}

} // namespace

Result<void> sendEmail(Delivery& delivery) {
    const Setting& settings = delivery.settings;
    Mail mail{
        addressIn(settings["from"].text), {}, {}, plainTextOf(delivery, 1 << 20) + "\n", htmlOf(delivery)};
    std::vector<std::string> recipients;
    for (const std::string& mailbox : settings["to"].texts()) {
        mail.to.push_back(addressIn(mailbox));
        recipients.push_back(mailboxHeader(mailbox));
    }
    mail.headers = {"Date: " + cctz::format("%a, %d %b %Y %H:%M:%S %z", delivery.now, delivery.zone),
                    "From: " + mailboxHeader(settings["from"].text),
                    "To: " + join(recipients, ",\r\n "),
                    subjectHeader(shortened(titleOf(delivery), 200)),
                    fmt::format("Message-ID: <{}{}>", uniqueName(), mail.from.substr(mail.from.find('@'))),
                    "Auto-Submitted: auto-generated"};
    return sendMail(settings, mail);
}

} // namespace penstock
