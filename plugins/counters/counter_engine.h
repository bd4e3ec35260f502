#pragma once

#include "plugins/api/counter.h"
#include "plugins/api/service.h"

namespace penstock::counters {

Result<std::unique_ptr<Counter>> openCounter(const std::string& name,
                                             const std::shared_ptr<const ServiceSetup>& setup);

} // namespace penstock::counters
