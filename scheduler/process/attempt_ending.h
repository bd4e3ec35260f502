#pragma once

#include "scheduler/process/attempt_files.h"

namespace penstock {

/// What an attempt was, as far as that is needed to say how it ended.
struct AttemptTerms {
    std::string program; ///< Empty for a worker.
    std::optional<Duration> timeout;
};

/// An attempt's status; see shim/protocol.h.
struct ShimStatus {
    std::string identity;
    std::string word{}; ///< Empty until the attempt has ended.
    int number = 0;
    std::optional<Instant> time{};

    /// Nothing if the attempt is unclaimed.
    static Result<std::optional<ShimStatus>> read(const shim::StatusPlace& place);
    pid_t pid() const;
};

/// How an attempt went, from what its processes, which are all gone, left behind. Secrets are not yet masked.
AttemptResult resultOf(const ShimStatus& status, const AttemptFiles& files, const AttemptTerms& terms);

/// `SIGKILL`
std::string signalName(int number);

} // namespace penstock
