#pragma once

#include "core/model/quality.h"
#include "core/model/result.h"

#include <map>

namespace penstock {

/// What was found for one metric in one group, before any limit is applied.
struct Measure {
    std::int64_t rows = 0;           ///< Those that it is taken over, which for most leaves out NULLs.
    std::optional<Fraction> value{}; ///< Nothing if there was nothing to measure.
    std::string note{};              ///< More than a number can say.
};

/// By group. All the rows are under the empty name.
using GroupMeasures = std::map<std::string, Measure>;

/// What measuring hands to judging.
struct Measures {
    std::string grouping;
    /// The row count is always there, and never an error.
    std::map<std::string, Result<GroupMeasures>> byMetric{};
};

} // namespace penstock
