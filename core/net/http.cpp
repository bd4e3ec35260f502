#include "core/net/http.h"

#include "core/model/enum_names.h"
#include "core/model/json.h"
#include "core/model/text.h"

#include <QByteArray>

namespace penstock {
namespace {

std::string decoded(std::string_view text) {
    return QByteArray(text.data(), std::ssize(text)).percentDecoded().toStdString();
}

std::string encoded(const std::string& text) {
    return QByteArray::fromStdString(text).toPercentEncoding().toStdString();
}

int statusOf(Error::Kind kind) {
    switch (kind) {
    case Error::Kind::Invalid:
        return 400;
    case Error::Kind::NotFound:
        return 404;
    case Error::Kind::Refused:
        return 409;
    default:
        return 503;
    }
}

} // namespace

void HttpRequest::setTarget(std::string_view target) {
    const auto mark = std::min(target.find('?'), target.size());
    for (const auto segment : split(target.substr(0, mark), '/')) {
        if (!segment.empty()) {
            path.push_back(decoded(segment));
        }
    }
    for (const auto pair : split(target.substr(std::min(mark + 1, target.size())), '&')) {
        if (const auto name = pair.substr(0, pair.find('=')); !name.empty()) {
            query[decoded(name)] = decoded(pair.substr(std::min(name.size() + 1, pair.size())));
        }
    }
}

std::string HttpRequest::target() const {
    std::string text;
    for (const std::string& segment : path) {
        text += "/" + encoded(segment);
    }
    char separator = '?';
    for (const auto& [name, value] : query) {
        text += std::exchange(separator, '&') + encoded(name) + "=" + encoded(value);
    }
    return text;
}

std::string HttpRequest::header(std::string_view name) const {
    const auto found = headers.find(name);
    return found != headers.end() ? found->second : "";
}

HttpResponse errorResponse(const Error& error, int status) {
    return {status != 0 ? status : statusOf(error.kind),
            toText(JsonObject{{"error", error.message}, {"kind", nameOf(error.kind)}}) + "\n"};
}

Result<void> checkResponse(const HttpResponse& response) {
    if (response.status / 100 == 2) {
        return {};
    }
    const Json json = parseJson(response.body).value_or(Json());
    const auto kind = fromName<Error::Kind>(stringOrEmpty(json, "kind"));
    return kind ? fail(*kind, "{}", stringOrEmpty(json, "error"))
                : fail(Error::Kind::Unreachable, "the server answered with status {}: {}", response.status,
                       excerpt(response.body));
}

std::pair<std::string, std::string> splitAddress(std::string_view address) {
    const auto colon = address.ends_with(']') ? std::string_view::npos : address.rfind(':');
    return {replaceAll(replaceAll(address.substr(0, colon), "[", ""), "]", ""),
            std::string(colon == std::string_view::npos ? "" : address.substr(colon + 1))};
}

} // namespace penstock
