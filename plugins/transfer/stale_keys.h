#pragma once

#include "core/model/limit.h"
#include "plugins/transfer/key_survey.h"

namespace penstock {

/// The keys in the store that the source no longer has, which a sync deletes. Refuses an empty source, and
/// more deletes than `maxDelete`, unless the run allows it.
Result<std::vector<std::string>> findStaleKeys(const Load& load, const KeySurvey& source,
                                               const Limit& maxDelete);

} // namespace penstock
