#pragma once

#include "plugins/transfer/records/key_hash.h"
#include "plugins/transfer/to_store/load.h"

#include <map>

namespace penstock {

/// Up to 500 rows, drawn evenly and differently each time, to be read back after a load.
class RowSample {
public:
    RowSample();

    bool wants(const KeyHash& key) const { return rankOf(key) <= m_worstRank; }
    /// For a key that it wants. `value` is nothing for a row that must be gone.
    void add(std::string_view key, std::optional<std::string_view> value);

    struct Faults {
        std::vector<std::string> missing;
        std::vector<std::string> wrong; ///< With another value, or not deleted.
    };
    /// Reads the rows, and adds the keys of those that are not as expected.
    Result<void> readBack(const Load& load, Faults& faults) const;

private:
    struct Row {
        std::string key;
        std::optional<KeyHash> value; ///< Rows may be too large to keep.
    };

    std::uint64_t rankOf(const KeyHash& key) const { return key.low ^ m_salt; }

    std::uint64_t m_salt;
    std::uint64_t m_worstRank = UINT64_MAX;
    std::map<std::uint64_t, Row> m_rows;
};

} // namespace penstock
