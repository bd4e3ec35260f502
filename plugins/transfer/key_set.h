#pragma once

#include <compare>
#include <cstdint>
#include <string_view>
#include <vector>

namespace penstock {

/// 128 bits: the chance that any two of a billion keys share one is below 1 in 10^20.
struct KeyHash {
    std::uint64_t high = 0;
    std::uint64_t low = 0;

    /// The same in every release, so it may be stored.
    static KeyHash of(std::string_view key);
    auto operator<=>(const KeyHash&) const = default;
};

/// The keys of a load, in about 16 bytes each whatever their length. Add them all, seal it, then look them
/// up.
class KeySet {
public:
    void add(const KeyHash& hash) { m_buckets[bucketOf(hash)].push_back(hash); }
    /// Returns, in order, each key that was added more than once.
    std::vector<KeyHash> seal();
    bool contains(const KeyHash& hash) const;

private:
    // Many short runs sort within the processor's cache, and grow without copying the whole.
    static constexpr int bucketBits = 10;
    static std::size_t bucketOf(const KeyHash& hash) { return hash.high >> (64 - bucketBits); }

    std::vector<std::vector<KeyHash>> m_buckets{std::size_t{1} << bucketBits};
};

} // namespace penstock
