#pragma once

#include <compare>
#include <cstdint>
#include <string_view>

namespace penstock {

/// 128 bits: the chance that any two of a billion keys share one is below 1 in 10^20.
struct KeyHash {
    std::uint64_t high = 0;
    std::uint64_t low = 0;

    /// The same in every release, so it may be stored.
    static KeyHash of(std::string_view key);
    auto operator<=>(const KeyHash&) const = default;
};

} // namespace penstock
