#include "plugins/counters/model/subject.h"

#include "core/model/text.h"

#include <fmt/compile.h>
#include <xxhash.h>

#include <algorithm>
#include <utility>

namespace penstock::counters {
namespace {

constexpr std::size_t longestHost = 253;

bool isHostByte(char c) {
    return isWordByte(c) || c == '.' || c == '-';
}

void appendReversed(std::string& out, std::string_view domain) {
    for (auto dot = domain.rfind('.'); dot != std::string_view::npos; dot = domain.rfind('.')) {
        out.append(domain.substr(dot + 1)).push_back('.');
        domain = domain.substr(0, dot);
    }
    out += domain;
}

std::string_view afterPlace(std::string_view rowKey) {
    return rowKey.substr(std::min(placeIn(rowKey).size() + 1, rowKey.size()));
}

} // namespace

std::string domainOf(std::string_view key) {
    const auto endsHost = [](char c) { return c == '/' || c == '?' || c == '#'; };
    const std::size_t slash = std::ranges::find_if(key, endsHost) - key.begin();
    if (slash == key.size()) {
        return {};
    }
    const bool hasScheme = key.substr(slash).starts_with("//") && (slash == 0 || key[slash - 1] == ':');
    std::string_view host = hasScheme ? key.substr(slash + 2) : key;
    host = {host.begin(), std::ranges::find_if(host, endsHost)};
    host.remove_prefix(hasScheme ? host.rfind('@') + 1 : 0);
    const bool isAddress = hasScheme && host.starts_with('[');
    host = host.substr(0, isAddress ? host.find(']') + 1 : host.find(':'));
    host.remove_suffix(host.ends_with('.') ? 1 : 0);
    const bool isHost = isAddress
                            ? !host.contains(' ')
                            : std::ranges::all_of(host, isHostByte) && (hasScheme || host.contains('.'));
    return isHost && host.size() <= longestHost && !host.starts_with('.') ? toLower(host) : "";
}

std::string Subject::rowKey(std::string_view part) const {
    constexpr std::size_t hashDigits = 8;
    const std::string domain = kind == Kind::Key ? domainOf(name) : std::string(name);
    std::string row;
    row.reserve(hashDigits + domain.size() + part.size() + name.size() + 3);
    row.resize(hashDigits);
    appendReversed(row, domain);
    const std::string_view hashed = domain.empty() ? name : std::string_view(row).substr(hashDigits);
    fmt::format_to(row.data(), FMT_COMPILE("{:08x}"), XXH3_64bits(hashed.data(), hashed.size()) >> 32);
    row.append(1, ' ').append(part).append(1, std::to_underlying(kind)).append(1, ' ');
    row.append(kind == Kind::Key ? name : "");
    return row;
}

std::string_view placeIn(std::string_view rowKey) {
    return rowKey.substr(0, rowKey.find(' '));
}

bool isOfPart(std::string_view rowKey, std::string_view part) {
    return afterPlace(rowKey).starts_with(part);
}

std::optional<std::string_view> keyIn(std::string_view rowKey, std::string_view part) {
    const std::string_view rest = afterPlace(rowKey);
    const bool isKey = rest.starts_with(part) && rest.size() > part.size() + 1 &&
                       rest[part.size()] == std::to_underlying(Subject::Kind::Key);
    return isKey ? std::optional(rest.substr(part.size() + 2)) : std::nullopt;
}

} // namespace penstock::counters
