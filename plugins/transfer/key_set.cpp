#include "plugins/transfer/key_set.h"

#include <xxhash.h>

#include <algorithm>

namespace penstock {

KeyHash KeyHash::of(std::string_view key) {
    const XXH128_hash_t hash = XXH3_128bits(key.data(), key.size());
    return {hash.high64, hash.low64};
}

std::vector<KeyHash> KeySet::seal() {
    std::vector<KeyHash> repeated;
    for (auto& bucket : m_buckets) {
        std::ranges::sort(bucket);
        for (std::size_t i = 1; i < bucket.size(); ++i) {
            if (bucket[i] == bucket[i - 1] && (repeated.empty() || repeated.back() != bucket[i])) {
                repeated.push_back(bucket[i]);
            }
        }
    }
    return repeated;
}

bool KeySet::contains(const KeyHash& hash) const {
    return std::ranges::binary_search(m_buckets[bucketOf(hash)], hash);
}

} // namespace penstock
