#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace penstock {

/// Consistent hashing by the ketama scheme: a new node takes a share of the keys, and no others move. The
/// order of the nodes does not matter.
class HashRing {
public:
    explicit HashRing(std::span<const std::string> nodeNames);

    /// A position in `nodeNames`.
    std::size_t nodeOf(std::string_view key) const;

private:
    std::vector<std::pair<std::uint32_t, std::size_t>> m_points; ///< None for a single node.
};

} // namespace penstock
