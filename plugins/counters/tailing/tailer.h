#pragma once

#include "plugins/api/counter.h"
#include "plugins/counters/counter_settings.h"

namespace penstock::counters {

/// `Counter::tail`: one session after another, through outages and the turns of others.
Result<void> tail(const CounterSettings& settings, const std::shared_ptr<const ServiceSetup>& setup,
                  const Counter::Tailing& tailing, const std::stop_token& stop);

/// `Counter::retire`.
Result<void> retire(const CounterSettings& settings, const std::shared_ptr<const ServiceSetup>& setup,
                    const std::string& tailer);

} // namespace penstock::counters
