#pragma once

#include "plugins/api/counter.h"
#include "plugins/counters/counter_settings.h"

namespace penstock::counters {

/// `Counter::reconcile`, for this host's tailer and any other whose events are in its warehouse.
Result<Counter::Comparison> reconcile(const CounterSettings& settings,
                                      const std::shared_ptr<const ServiceSetup>& setup, Date day,
                                      const std::stop_token& stop);

} // namespace penstock::counters
