#pragma once

#include <string>
#include <vector>

namespace penstock::counters {

/// The fields that a counter wants of each line, and their values in the last one.
struct Fields {
    std::vector<std::string> names;
    /// Empty for one that is missing or null.
    std::vector<std::string_view> values{};
};

} // namespace penstock::counters
