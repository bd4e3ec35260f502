#pragma once

#include "core/model/served_table.h"

namespace penstock {

/// The keys of a served table in a store that keeps all tables together.
class StoreKeys {
public:
    explicit StoreKeys(const ServedTable& table);

    bool isPlain() const { return m_isPlain; }
    /// `TABLE.FAMILY:`, with which every plain key starts.
    const std::string& prefix() const { return m_prefix; }
    /// What the store calls the row: the prefix and `key`, or the decimal of their `murmur`. Valid until
    /// `scratch` changes.
    std::string_view of(std::string_view key, std::string& scratch) const;
    /// MurmurHash64A of the prefix and `key`, with the seed and the sign that Java's clients use.
    std::int64_t murmur(std::string_view key, std::string& scratch) const;

private:
    std::string m_prefix;
    bool m_isPlain;
};

} // namespace penstock
