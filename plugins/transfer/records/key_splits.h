#pragma once

#include "core/data/batch.h"
#include "core/io/file.h"
#include "plugins/transfer/records/key_hash.h"

namespace penstock {

/// How each composite key with a `_` inside one of its parts divides into parts. The store keeps only the
/// joined key, so without this an upsert of ("a", "b_c") would overwrite the row of an earlier load's ("a_b",
/// "c").
class KeySplits {
public:
    /// A missing file holds none.
    static Result<KeySplits> read(const Path& path);
    Result<void> write(const Path& path) const;

    void add(const KeyHash& key, const TextRow& parts);
    /// Adds the earlier keys, and returns, in order, those that the two divide differently.
    std::vector<KeyHash> merge(const KeySplits& earlier);

private:
    struct Entry {
        KeyHash key;
        std::uint64_t split = 0;

        auto operator<=>(const Entry&) const = default;
    };

    std::vector<Entry> m_entries;
};

} // namespace penstock
