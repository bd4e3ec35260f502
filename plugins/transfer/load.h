#pragma once

#include "plugins/api/task.h"

namespace penstock {

/// How long a store may take over one call.
constexpr std::chrono::seconds storeTimeout(60);

/// The two ends of one load, as its steps see them.
struct Load {
    Host& host;
    SqlEngine& engine;
    std::string relation;   ///< What follows FROM. It gives the same rows each time.
    std::string sourceName; ///< For messages.
    ServedTable target;
    RowTable& store;

    Result<void> checkNotCancelled() const {
        return host.stop().stop_requested() ? fail(Error::Kind::Cancelled, "cancelled") : Result<void>();
    }
};

} // namespace penstock
