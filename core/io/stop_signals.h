#pragma once

#include "core/io/file.h"

#include <stop_token>

namespace penstock {

/// Turns SIGINT, SIGTERM and SIGHUP into something to read, for the rest of the process's life. Capture them
/// before any thread starts. SIGHUP stays ignored if it was, as under nohup.
class StopSignals {
public:
    static Result<StopSignals> capture();

    /// Can be read when a signal has come.
    int descriptor() const { return m_signals.get(); }
    /// Whether one has come since the last call.
    bool take() const;

    /// Set by the first signal. Use either this or the two above.
    std::stop_token intoToken() &&;

private:
    explicit StopSignals(Descriptor signals) : m_signals(std::move(signals)) {}

    Descriptor m_signals;
};

} // namespace penstock
