#pragma once

#include "core/model/limit.h"

namespace penstock {

struct Change {
    int direction = 0; ///< -1 for a fall, 1 for a rise.
    bool exceedsLimit = false;
};

/// Compares two finite values with no rounding. A share is one of `before`, so any move from 0 exceeds it.
Change changeBetween(const Fraction& before, const Fraction& after, const Limit& limit);

} // namespace penstock
