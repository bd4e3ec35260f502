#pragma once

#include "plugins/transfer/key_splits.h"
#include "plugins/transfer/load.h"

namespace penstock {

/// The keys that a load is about to write.
struct KeySurvey {
    std::int64_t rowCount = 0;
    KeySet keys;
    KeySplits splits;
};

/// Reads the key columns alone. Refuses, with examples, a NULL key, two rows with one key, and a key that
/// joins to the same text as a different one in `earlier`. The result's splits include the earlier ones.
Result<KeySurvey> surveyKeys(const Load& load, const KeySplits& earlier);

} // namespace penstock
