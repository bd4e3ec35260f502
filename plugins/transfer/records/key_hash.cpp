#include "plugins/transfer/records/key_hash.h"

#include <xxhash.h>

namespace penstock {

KeyHash KeyHash::of(std::string_view key) {
    const XXH128_hash_t hash = XXH3_128bits(key.data(), key.size());
    return {hash.high64, hash.low64};
}

} // namespace penstock
