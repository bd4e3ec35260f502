#pragma once

#include "plugins/transfer/records/record_file.h"

namespace penstock {

/// What is remembered of a row, and a record of a `.hashes` file.
struct RowHash {
    std::uint64_t key = 0;
    std::uint64_t whole = 0; ///< Of the key and every value.
};

/// The rows of an earlier load, in 11 bytes each. A key's hash is not kept: it only picks the few
/// neighbouring rows with which a row is compared, so a changed row passes for one of them about once in
/// 10^18.
class RowHashes {
public:
    static Result<RowHashes> read(const RecordFile& file);

    /// Speeds up a `contains` that soon follows.
    void prefetch(const RowHash& row) const { __builtin_prefetch(&m_slots[homeOf(row)]); }
    bool contains(const RowHash& row) const { return m_slots[find(row)] != vacant; }

private:
    // A row whose hash is this is never found, and so is sent each time.
    static constexpr std::uint64_t vacant = 0;

    std::size_t homeOf(const RowHash& row) const {
        return static_cast<std::size_t>(static_cast<__uint128_t>(row.key) * m_slots.size() >> 64);
    }
    /// The row's slot, or the vacant one where it belongs.
    std::size_t find(const RowHash& row) const {
        std::size_t at = homeOf(row);
        while (m_slots[at] != vacant && m_slots[at] != row.whole) {
            at = at + 1 < m_slots.size() ? at + 1 : 0;
        }
        return at;
    }

    std::vector<std::uint64_t> m_slots;
};

} // namespace penstock
