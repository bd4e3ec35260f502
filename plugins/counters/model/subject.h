#pragma once

#include <optional>
#include <string>

namespace penstock::counters {

/// The host of a URL like `https://Example.com:8080/a` or `example.com/a`, in lower case. Empty for any other
/// key.
std::string domainOf(std::string_view key);

/// What figures are about: one key, all the URLs of a domain, or all keys.
struct Subject {
    enum class Kind : char { Key = 'k', Domain = 'd', All = 'a' };

    Kind kind = Kind::All;
    std::string_view name{};

    /// `HASH` `REVERSED.DOMAIN` ` ` `PART` `KIND` ` ` `KEY`. The hash spreads domains, and keys that have
    /// none, evenly over regions. `part` stands for one tailer.
    std::string rowKey(std::string_view part) const;
};

/// What `Subject::rowKey` put before the part. All the keys of a domain share it with the domain.
std::string_view placeIn(std::string_view rowKey);
/// Whether a row, of any table, belongs to that part.
bool isOfPart(std::string_view rowKey, std::string_view part);
/// Nothing unless it is the head of a key in that part.
std::optional<std::string_view> keyIn(std::string_view rowKey, std::string_view part);

} // namespace penstock::counters
