#pragma once

#include "plugins/api/counter.h"
#include "plugins/counters/counter_settings.h"

namespace penstock::counters {

/// `Counter::rebuild`. The archived events become one more log in the checkpoint, so that whoever holds it
/// next finishes a rebuild that was cut short.
Result<std::int64_t> rebuild(const CounterSettings& settings,
                             const std::shared_ptr<const ServiceSetup>& setup,
                             const Counter::Rebuilding& rebuilding, const std::stop_token& stop);

} // namespace penstock::counters
