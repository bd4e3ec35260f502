#pragma once

#include "core/data/text_buffer.h"

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace penstock::counters {

/// 48 bits of a user id's hash, never 0. The id itself is stored nowhere but in the archive.
using UserHash = std::uint64_t;
constexpr int userHashBits = 48;
UserHash hashOfUser(std::string_view id);

/// A set of users: their hashes while they are few, and then a HyperLogLog. Adding a user twice, in any way,
/// changes nothing.
class Sketch {
public:
    static constexpr std::size_t mostExact = 2000;
    /// The standard error of an estimate, as a share of it.
    static constexpr double error = 0.0081;

    /// It reorders `users`.
    void add(std::span<UserHash> users);
    void add(const Sketch& other);

    bool isExact() const { return m_ranks.empty(); }
    /// About how many hashes would take as much room.
    std::size_t weight() const { return isExact() ? m_users.size() : mostExact + 1; }
    std::int64_t count() const;

    /// Letters, digits and `-_*`.
    void appendTo(TextBuffer& out) const;
    static std::optional<Sketch> parse(std::string_view text);

private:
    void addSorted(std::span<const UserHash> users);
    void rank(std::span<const UserHash> users);

    std::vector<UserHash> m_users; ///< In order.
    std::vector<std::uint8_t> m_ranks;
};

} // namespace penstock::counters
