#pragma once

#include "core/model/time.h"

#include <optional>
#include <vector>

namespace penstock {

/// How a row's key is spelt in its store.
enum class KeyFormat { Plain, Murmur };

/// A table that applications read by key.
struct ServedTable {
    std::string name;      ///< What users call it.
    std::string store;     ///< A connection's name.
    std::string storeName; ///< What the store calls it.
    std::string family;
    std::vector<std::string> key;
    std::optional<Duration> ttl;
    KeyFormat keyFormat = KeyFormat::Plain;
};

} // namespace penstock
